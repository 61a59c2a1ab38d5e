#include "algos/patterns/circulant.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"

static void reduce_scatter_circulant(mv2_builder_t *plan, const mv2_stage_t *stage,
                                     const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_parts_t input = mv2_parts_packed(&call->src, group->size);
    const mv2_span_t work =
        group->size > 2 ? mv2_room_for_input(plan, call, input.whole) : mv2_nothing();
    mv2_circulant_reduce_scatter(plan, group, stage->radix, input, work, mv2_dst(call));
}

const mv2_algorithm_t mv2_reduce_scatter_circulant_row = {
    .name = "circulant",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .needs = MV2_NEEDS_COMMUTATIVE | MV2_NEEDS_MODEST_INPUT,
    .substitute = "ring",
    .radix = 2,
    .summary = "arcs of blocks shrink k-fold each round",
    .cost = "log_k p alpha + (p-1) n beta",
    .build = reduce_scatter_circulant,
};
