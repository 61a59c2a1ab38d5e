#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/reduce/trees.h"
#include "algos/scatter/direct.h"

static void reduce_scatter_basic(mv2_builder_t *plan, const mv2_stage_t *stage,
                                 const mv2_call_t *call)
{
    const mv2_span_t input = mv2_parts_packed(&call->src, stage->group.size).whole;
    const bool has_room = stage->group.rank == 0 || call->in_place;
    const mv2_span_t total = has_room ? mv2_room_for_input(plan, call, input) : mv2_nothing();
    const mv2_call_t reduce = mv2_subcall(call, 0, input, total);
    mv2_reduce_binomial(plan, stage, &reduce);

    mv2_call_t scatter = *call;
    scatter.root = 0;
    scatter.src.first.buffer = total.buffer;
    scatter.src.first.offset += total.offset - input.offset;
    mv2_scatter_direct(plan, stage, &scatter);
}

const mv2_algorithm_t mv2_reduce_scatter_basic_row = {
    .name = "basic",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_MODEST_INPUT,
    .substitute = "canonical_pairwise",
    .summary = "a binomial reduce to rank 0, which scatters",
    .cost = "(1 + log p)(alpha + p n beta)",
    .build = reduce_scatter_basic,
};
