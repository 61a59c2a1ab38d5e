#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/tiers.h"

static void allreduce_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                        const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_span_t result = mv2_dst(call);
    const mv2_tiers_t tiers =
        mv2_tiers_of(group, mv2_parts_split(result, mv2_tier_part_count(group), call->element));

    mv2_reduce_tiers(plan, &tiers, mv2_src(call));
    mv2_link_to_larger_tier(plan, &tiers, mv2_recv, result);
    if (mv2_has_smaller_tier(&tiers)) {
        mv2_send(plan, group, mv2_tier_member_below(&tiers), mv2_tier_own_parts(&tiers, result, 1));
    }
    for (mv2_rank_t width = 1; width < tiers.own.count; width *= 2) {
        const mv2_rank_t partner = mv2_tier_member(tiers.own, tiers.vrank ^ width);
        mv2_send(plan, group, partner, mv2_tier_own_parts(&tiers, result, width));
        mv2_recv(plan, group, partner, mv2_tier_partner_parts(&tiers, result, width));
        mv2_wait(plan);
    }
}

const mv2_algorithm_t mv2_allreduce_canonical_halving_row = {
    .name = "canonical_halving",
    .roles = MV2_ROLE_FLAT,
    .canonical = true,
    .summary = "halving and doubling in tiers of 2^i ranks, which add up from the smallest",
    .cost = "2 log p alpha + 2 n beta, up to twice",
    .build = allreduce_canonical_halving,
};
