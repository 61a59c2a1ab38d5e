/* How one call combines its data: with a kernel of ours, or with the user's function. */
#ifndef MV2_ENGINE_REDUCTION_H
#define MV2_ENGINE_REDUCTION_H

#include "engine/kernels/kernels.h"
#include "engine/user_operation.h"

typedef enum mv2_reduction_kind {
    MV2_BY_KERNEL,         /* on buffers without a layout; also a call that reduces nothing */
    MV2_BY_PADDED_KERNEL,  /* on pairs that have gaps in a buffer with a layout */
    MV2_BY_USER_COMBINE,   /* UCC's kind of function, on buffers without a layout */
    MV2_BY_USER_OPERATION, /* MPI's kind */
} mv2_reduction_kind_t;

typedef struct mv2_reduction {
    mv2_reduction_kind_t kind;
    mv2_divide_fn *divide; /* set for an average */
    uint64_t element;      /* its bytes, packed; a plain kernel needs none */
    union {
        mv2_combine_fn *combine;
        mv2_combine_padded_fn *combine_padded;
        struct {
            mv2_user_combine_fn *user_combine;
            const void *user_type;
        };
        mv2_user_operation_t user;
    };
} mv2_reduction_t;

static inline bool mv2_reduction_must_wait(const mv2_engine_t *engine,
                                           const mv2_reduction_t *reduction)
{
    return reduction->kind == MV2_BY_USER_OPERATION && engine->defers_user_operations;
}

/* Of whole elements, unless it must wait. `target` is the very same as an operand, or apart from
 * both. Other threads may use the engine during a user's operation. It may fail the engine. */
void mv2_reduce_places(mv2_engine_t *engine, const mv2_reduction_t *reduction,
                       const mv2_place_t *target, const mv2_place_t *left, const mv2_place_t *right,
                       uint64_t bytes);

#endif
