/* Opens UCX, if some pair of ranks has no link, and with TCP only if nothing else joins them all.
 */
#ifndef MV2_CORE_BOOTSTRAP_NETWORK_H
#define MV2_CORE_BOOTSTRAP_NETWORK_H

#include "core/bootstrap/meeting.h"

/* Collective, after the links are made. */
mv2_status_t mv2_network_connect(mv2_meeting_t *meeting);

/* For a context that cannot know its peers. A fault goes to its `setup_error`. */
void mv2_network_open_alone(mv2_context_t *context);

#endif
