#include "algos/allreduce/doubling.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/linear_sum.h"
#include "algos/patterns/parts.h"

static void allreduce_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    if (mv2_is_pair(stage)) {
        mv2_allreduce_recursive_doubling(plan, stage, call);
    } else {
        mv2_combine_linearly(plan, &stage->group, call, NULL, mv2_dst(call));
    }
}

const mv2_algorithm_t mv2_allreduce_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .canonical = true,
    .summary = "send to all, and combine in rank order",
    .cost = "alpha + (p-1) n beta",
    .build = allreduce_linear,
};

/* Each member reduces one share of the vector, and sends that to all. */
static void allreduce_shares(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_parts_t input = mv2_parts_split(mv2_src(call), group->size, call->element);
    const mv2_parts_t output = mv2_parts_in(input, mv2_dst(call));
    if (mv2_is_pair(stage)) {
        mv2_allreduce_reduce_scatter_allgather(plan, stage, call);
        return;
    }
    mv2_combine_linearly(plan, group, call, &input, mv2_parts_at(&output, group->rank));
    mv2_publish(plan, group, mv2_parts_at(&output, group->rank));
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        const mv2_rank_t peer = mv2_rank_behind(group, hops);
        mv2_take(plan, group, peer, mv2_parts_at(&output, peer));
    }
}

const mv2_algorithm_t mv2_allreduce_shares_row = {
    .name = "shares",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_COMMUTATIVE,
    .substitute = "recursive_doubling",
    .canonical = true,
    .summary = "each rank combines one share of the vector, and publishes it",
    .cost = "2 alpha + 2 n beta (p-1)/p",
    .build = allreduce_shares,
};
