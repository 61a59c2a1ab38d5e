/* Whether another process of this node still runs. */
#ifndef MV2_TRANSPORT_MACHINE_PROCESS_H
#define MV2_TRANSPORT_MACHINE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* True only if that is certain. A process has ended even before its parent has reaped it. */
bool mv2_process_has_ended(int32_t pid);

#endif
