/* Runs a task in a process of its own. SimGrid can simulate once in a process, aborts on much that
 * it dislikes, and cannot be interrupted. */
#ifndef MV2_TOOLS_SIM_CHILD_H
#define MV2_TOOLS_SIM_CHILD_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { MV2_MAX_CHILD_GIB = 8 };

typedef struct mv2_chore {
    void (*task)(const void *context, void *result, mv2_error_t *error);
    const void *context;
    void *result; /* copied back, as is the error */
    size_t result_bytes;
    uint64_t cpu_seconds;
} mv2_chore_t;

typedef enum mv2_child_end { MV2_RETURNED, MV2_EXHAUSTED, MV2_DIED } mv2_child_end_t;

/* Unless the task returned, `error` has the limit that it met, or its first words. */
mv2_child_end_t mv2_child_run(const mv2_chore_t *chore, mv2_error_t *error);

#endif
