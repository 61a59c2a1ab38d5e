/* Other processes of this pid namespace. */
#ifndef MV2_TRANSPORT_MACHINE_PROCESS_H
#define MV2_TRANSPORT_MACHINE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* True only if that is certain. A process has ended even before its parent has reaped it. */
bool mv2_process_has_ended(int32_t pid);

/* The nearest process that is, or is an ancestor of, both of these. 0 if none can be found. */
int32_t mv2_common_ancestor(int32_t one, int32_t other);

#endif
