#ifndef MV2_TRANSPORT_MACHINE_LOCKED_MEMORY_H
#define MV2_TRANSPORT_MACHINE_LOCKED_MEMORY_H

#include <stdint.h>

#include "base/error.h"

/* False, with the figures in `error`, if the kernel would not let an adapter pin so many bytes. */
bool mv2_may_lock(uint64_t bytes, mv2_error_t *error);

#endif
