/* UCX reports a lack of file descriptors as an I/O error, or as a peer that cannot be reached. */
#ifndef MV2_TRANSPORT_UCX_DESCRIPTORS_H
#define MV2_TRANSPORT_UCX_DESCRIPTORS_H

#include <stdint.h>

#include "base/error.h"

/* Raises the process's soft limit, if it must and as far as it may, so that TCP could reach this
 * many peers. */
void mv2_allow_descriptors_for(uint32_t peers);

/* False, with the figures in `error`, if this process has too few left to rely on UCX. */
bool mv2_has_spare_descriptors(mv2_error_t *error);

#endif
