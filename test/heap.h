/* Measures a process's memory, and counts or fails the allocations of mv2 alone. */
#ifndef MV2_TEST_HEAP_H
#define MV2_TEST_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Routes both plug-ins' calls of the allocator through here. False if neither is loaded. */
bool heap_watch(void);

/* What mv2 has allocated since then, less what it has freed. */
int64_t heap_of_mv2(void);

/* From now on its allocations are numbered from 1, and that with this number fails. With
 * `new_sites_only`, only the first from each place in the code is numbered. */
void heap_fail_at(unsigned number, bool new_sites_only, void (*on_failure)(void));

/* All that the process holds from malloc. */
int64_t heap_of_process(void);

/* The most that the process has had in memory since the last call. */
int64_t resident_peak(void);

#endif
