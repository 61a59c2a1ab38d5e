/* An operation of MPI's kind. Its function takes two operands in its type's own layout, and writes
 * over the right one. Any operand that is not so is copied, a few KiB at a time. */
#ifndef MV2_ENGINE_USER_OPERATION_H
#define MV2_ENGINE_USER_OPERATION_H

#include "engine/engine.h"
#include "engine/user_functions.h"

typedef struct mv2_user_operation {
    const mv2_user_functions_t *functions;
    const void *operation, *type;
    const mv2_layout_t *layout; /* the type's, or NULL */
    mv2_type_bounds_t bounds;
    bool commutes;
    /* Around the function. In between, the engine is not this thread's. */
    void (*leave)(mv2_engine_t *engine), (*come_back)(mv2_engine_t *engine);
} mv2_user_operation_t;

/* As mv2_reduce_places(), for elements of `element` bytes. */
void mv2_user_operation_apply(mv2_engine_t *engine, const mv2_user_operation_t *user,
                              uint64_t element, mv2_place_t target, mv2_place_t left,
                              mv2_place_t right, uint64_t bytes);

#endif
