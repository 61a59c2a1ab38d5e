#include "engine/reduction.h"

#include <string.h>

#include "base/numbers.h"

/* Small enough to stay in the first cache. */
#define BOUNCE_BYTES (8 * MV2_KIB)

static void call_user(mv2_engine_t *engine, const mv2_reduction_t *reduction, char *target,
                      const char *left, const char *right, uint64_t bytes)
{
    if (!reduction->user_combine(reduction->user_type, target, left, right,
                                 bytes / reduction->element)) {
        mv2_fail(&engine->failure, "a user-defined reduction returned an error");
    }
}

static void combine_by_user(mv2_engine_t *engine, const mv2_reduction_t *reduction, char *target,
                            const char *left, const char *right, uint64_t bytes)
{
    if (target != left && target != right) {
        call_user(engine, reduction, target, left, right, bytes);
        return;
    }
    /* UCC does not ask of the user's function that it may write over an operand. */
    const uint64_t piece = mv2_whole_units(BOUNCE_BYTES, reduction->element);
    char *bounce_buffer = mv2_scratch_take(&engine->scratch, piece);
    if (bounce_buffer == NULL) {
        mv2_fail(&engine->failure, "out of memory for a user-defined reduction");
        return;
    }
    for (uint64_t at = 0; at < bytes; at += piece) {
        const uint64_t length = mv2_min(piece, bytes - at);
        call_user(engine, reduction, bounce_buffer, left + at, right + at, length);
        memcpy(target + at, bounce_buffer, length);
    }
    mv2_scratch_give(&engine->scratch, bounce_buffer);
}

__attribute__((noinline)) void mv2_reduce_places(mv2_engine_t *engine,
                                                 const mv2_reduction_t *reduction,
                                                 const mv2_place_t *target, const mv2_place_t *left,
                                                 const mv2_place_t *right, uint64_t bytes)
{
    switch (reduction->kind) {
    case MV2_BY_KERNEL:
        reduction->combine(mv2_place_address(*target), mv2_place_address(*left),
                           mv2_place_address(*right), bytes);
        break;
    case MV2_BY_PADDED_KERNEL:
        reduction->combine_padded(target, left, right, bytes);
        break;
    case MV2_BY_USER_COMBINE:
        combine_by_user(engine, reduction, mv2_place_address(*target), mv2_place_address(*left),
                        mv2_place_address(*right), bytes);
        break;
    case MV2_BY_USER_OPERATION:
        mv2_user_operation_apply(engine, &reduction->user, reduction->element, *target, *left,
                                 *right, bytes);
        break;
    }
}
