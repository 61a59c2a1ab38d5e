/* Blocks with extents of their own, which last only while a stage's steps are written. */
#ifndef MV2_ALGOS_PATTERNS_EXTENTS_H
#define MV2_ALGOS_PATTERNS_EXTENTS_H

#include <stdlib.h>

#include "plan/builder.h"
#include "plan/call.h"

/* Zeroed. If memory is short, this is NULL and the plan has failed: blocks without extents, and
 * groups without members, are still safe to write steps for. */
static inline void *mv2_new_array(mv2_builder_t *plan, size_t count, size_t size)
{
    void *array = calloc(count, size);
    if (array == NULL) {
        plan->error = "out of memory";
    }
    return array;
}

static inline mv2_extent_t *mv2_new_extents(mv2_builder_t *plan, mv2_rank_t count)
{
    return mv2_new_array(plan, count, sizeof(mv2_extent_t));
}

static inline void mv2_release_blocks(const mv2_blocks_t *blocks)
{
    free((void *)blocks->extents);
}

#endif
