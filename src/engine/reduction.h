/* How one call combines its data: with a kernel of ours, or with the user's function. */
#ifndef MV2_ENGINE_REDUCTION_H
#define MV2_ENGINE_REDUCTION_H

#include "engine/engine.h"
#include "engine/kernels/kernels.h"

typedef struct mv2_reduction {
    mv2_combine_fn *combine; /* NULL if the user's function does it */
    mv2_divide_fn *divide;   /* set for an average */
    mv2_user_combine_fn *user_combine;
    const void *user_type;
    uint64_t user_element;
} mv2_reduction_t;

void mv2_reduce_by_user(mv2_engine_t *engine, const mv2_reduction_t *reduction, char *target,
                        const char *left, const char *right, uint64_t bytes);

/* `target` is the very same as an operand, or apart from both. */
static inline void mv2_reduce_bytes(mv2_engine_t *engine, const mv2_reduction_t *reduction,
                                    char *target, const char *left, const char *right,
                                    uint64_t bytes)
{
    if (reduction->combine != NULL) {
        reduction->combine(target, left, right, bytes);
    } else {
        mv2_reduce_by_user(engine, reduction, target, left, right, bytes);
    }
}

#endif
