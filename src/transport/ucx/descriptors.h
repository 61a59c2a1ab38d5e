/* UCX reports a lack of file descriptors as an I/O error, or as a peer that cannot be reached. */
#ifndef MV2_TRANSPORT_UCX_DESCRIPTORS_H
#define MV2_TRANSPORT_UCX_DESCRIPTORS_H

#include <stdint.h>

#include "base/error.h"

/* False, with the figures in `error`, if this process has too few left to rely on UCX. */
bool mv2_has_spare_descriptors(mv2_error_t *error);

/* The same, if it has too few for TCP to reach this many peers. */
bool mv2_has_descriptors_for(uint32_t peers, mv2_error_t *error);

#endif
