/* What copying costs on this machine. It decides how a long message moves, which one rank may do
 * by itself; it never decides an algorithm. */
#ifndef MV2_TRANSPORT_MACHINE_COPY_COSTS_H
#define MV2_TRANSPORT_MACHINE_COPY_COSTS_H

#include <stdbool.h>
#include <stdint.h>

/* One rank's bytes of the last-level cache, on a node with `ranks` ranks. `folder` describes one
 * processor's caches, as /sys/devices/system/cpu/cpu0/cache does. 0 if it cannot be read. */
uint64_t mv2_cache_share(const char *folder, uint32_t ranks);

/* Times a cross-memory copy beside a plain one, in about 0.2 ms. */
bool mv2_kernel_copy_is_slow(void);

#endif
