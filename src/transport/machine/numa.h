/* Which socket and NUMA node a process is bound to. */
#ifndef MV2_TRANSPORT_MACHINE_NUMA_H
#define MV2_TRANSPORT_MACHINE_NUMA_H

#include <sched.h>
#include <stdint.h>

/* A label that is equal for processes bound to the same socket and node. Cores in several sockets,
 * or in several nodes, count as one more. `folder` is as /sys/devices/system/cpu. */
uint32_t mv2_numa_domain(const char *folder, const cpu_set_t *cores);

#endif
