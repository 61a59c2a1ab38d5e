#include "mpi/arguments.h"

#include <string.h>

#include "mpi/reductions.h"

static bool copy_on_host(void *target, const void *source, uint64_t bytes)
{
    memcpy(target, source, bytes);
    return true;
}

/* True if its type is plain. */
static inline bool read_side(const mv2_mpi_side_t *given, mv2_rank_t ranks, mv2_side_t *side)
{
    side->buffer = (void *)given->buffer;
    side->count = (uint32_t)given->count;
    side->counts = given->counts;
    side->displacements = given->displacements;
    return mv2_mpi_describe(side, given->type, ranks);
}

const char *mv2_mpi_translate(const mv2_mpi_call_t *call, mv2_rank_t rank, mv2_rank_t ranks,
                              mv2_arguments_t *arguments, bool *is_repeatable)
{
    const mv2_collective_t collective = call->collective;
    const bool is_root = !mv2_collectives[collective].rooted || (mv2_rank_t)call->root == rank;
    const bool in_place = is_root && mv2_mpi_is_in_place(call);
    bool is_plain = true;

    *arguments = (mv2_arguments_t){.collective = collective,
                                   .root = (mv2_rank_t)call->root,
                                   .flags = in_place ? MV2_IN_PLACE : 0};
    const char *obstacle =
        call->op ? mv2_mpi_find_reduction(call->src.type, call->op, arguments) : NULL;
    if (obstacle != NULL) {
        return obstacle;
    }
    if (mv2_call_uses(MV2_SRC, collective, is_root, in_place)) {
        is_plain &= read_side(&call->src, ranks, &arguments->src);
    }
    if (mv2_call_uses(MV2_DST, collective, is_root, in_place)) {
        is_plain &= read_side(&call->dst, ranks, &arguments->dst);
    }
    if (is_root && mv2_mpi_overwrites_input(call) && arguments->dst.stage == NULL) {
        arguments->dst.stage = copy_on_host;
    }
    *is_repeatable = is_plain && mv2_mpi_may_repeat(call);
    return NULL;
}
