/* Whether ranks may copy from and to one another's memory. Only those of one container try: across
 * namespaces, a pid means nothing or the kernel refuses. */
#ifndef MV2_CORE_BOOTSTRAP_COPYING_H
#define MV2_CORE_BOOTSTRAP_COPYING_H

#include "core/bootstrap/meeting.h"

/* Once the neighbours are known: finds out, for the next of them, whether it can be read. */
void mv2_copying_try_next(mv2_meeting_t *meeting);

/* After that is shared. A rank that could not be read admits the nearest ancestor of its
 * container's ranks, which it notes as `admitted`. True, on all ranks, if any may have done so. */
bool mv2_copying_ask(mv2_meeting_t *meeting);

/* After all have asked, and this rank has taken the arena. */
void mv2_copying_try_all(mv2_meeting_t *meeting);

#endif
