/* Single copies between the private memories of two processes. */
#ifndef MV2_TRANSPORT_SHM_CROSS_MEMORY_H
#define MV2_TRANSPORT_SHM_CROSS_MEMORY_H

#include <stdbool.h>

#include "transport/machine/host.h"

/* Each is true only if all bytes were copied. */
bool mv2_cross_read(int32_t pid, void *target, uint64_t address, uint64_t length);
bool mv2_cross_write(int32_t pid, uint64_t address, const void *source, uint64_t length);

/* Whether the kernel allows such copies, and the peer's pid really names the peer. If not, errno
 * says why. */
bool mv2_cross_reaches(const mv2_host_t *peer);

/* For Yama, which otherwise lets a process be read only by its ancestors: admits `ancestor` and its
 * descendants, in place of whoever was admitted before. It never admits all that init has started.
 */
bool mv2_cross_admit(int32_t ancestor);

#endif
