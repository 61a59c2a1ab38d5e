#include "algos/patterns/tiers.h"

#include "algos/patterns/virtual_ranks.h"
#include "base/numbers.h"

static mv2_rank_t lowest_bit(mv2_rank_t number)
{
    return number & -number;
}

static mv2_rank_run_t tier_of(const mv2_group_t *group, mv2_rank_t member)
{
    const mv2_rank_t count = mv2_floor_power_of_two(group->size ^ member);
    return (mv2_rank_run_t){member & ~(count - 1), count};
}

mv2_rank_t mv2_tier_member(mv2_rank_run_t tier, mv2_rank_t vrank)
{
    return tier.first + mv2_reverse_bits(vrank, tier.count);
}

mv2_tiers_t mv2_tiers_of(const mv2_group_t *group, mv2_parts_t parts)
{
    const mv2_rank_run_t own = tier_of(group, group->rank);
    return (mv2_tiers_t){group, own, mv2_reverse_bits(group->rank - own.first, own.count), parts};
}

mv2_rank_t mv2_tier_part_count(const mv2_group_t *group)
{
    return mv2_floor_power_of_two(group->size);
}

/* The parts of the aligned run of `width` virtual ranks round `vrank`, as they lie in `buffer`. */
static mv2_span_t parts_of(const mv2_tiers_t *tiers, mv2_span_t buffer, mv2_rank_run_t tier,
                           mv2_rank_t vrank, mv2_rank_t width)
{
    const mv2_parts_t parts = mv2_parts_in(tiers->parts, buffer);
    const mv2_rank_t per_vrank = mv2_tier_part_count(tiers->group) / tier.count;
    return mv2_parts_run(&parts, (vrank & ~(width - 1)) * per_vrank, width * per_vrank);
}

mv2_span_t mv2_tier_own_parts(const mv2_tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width)
{
    return parts_of(tiers, buffer, tiers->own, tiers->vrank, width);
}

mv2_span_t mv2_tier_partner_parts(const mv2_tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width)
{
    return parts_of(tiers, buffer, tiers->own, tiers->vrank ^ width, width);
}

bool mv2_has_smaller_tier(const mv2_tiers_t *tiers)
{
    return tiers->own.first + tiers->own.count < tiers->group->size;
}

mv2_rank_t mv2_tier_member_below(const mv2_tiers_t *tiers)
{
    const mv2_rank_run_t smaller = tier_of(tiers->group, tiers->own.first + tiers->own.count);
    return mv2_tier_member(smaller, tiers->vrank / (tiers->own.count / smaller.count));
}

void mv2_link_to_larger_tier(mv2_builder_t *plan, const mv2_tiers_t *tiers,
                             mv2_send_or_recv_t *transfer, mv2_span_t buffer)
{
    const mv2_rank_t count = lowest_bit(tiers->own.first);
    const mv2_rank_run_t larger = {tiers->own.first - count, count};
    const mv2_rank_t covered = count / tiers->own.count;
    for (mv2_rank_t vrank = tiers->vrank * covered; vrank < (tiers->vrank + 1) * covered; vrank++) {
        transfer(plan, tiers->group, mv2_tier_member(larger, vrank),
                 parts_of(tiers, buffer, larger, vrank, 1));
    }
    mv2_wait(plan);
}

void mv2_reduce_tiers(mv2_builder_t *plan, const mv2_tiers_t *tiers, mv2_span_t input)
{
    const mv2_group_t *group = tiers->group;
    const mv2_span_t work = tiers->parts.whole;
    if (group->size == 1) {
        mv2_copy(plan, work, input);
    }
    for (mv2_rank_t width = tiers->own.count / 2; width > 0; width /= 2) {
        const mv2_rank_t partner = mv2_tier_member(tiers->own, tiers->vrank ^ width);
        mv2_send(plan, group, partner, mv2_tier_partner_parts(tiers, input, width));
        mv2_recv_reduce(plan, group, partner, mv2_tier_own_parts(tiers, work, width),
                        mv2_tier_own_parts(tiers, input, width),
                        mv2_rank_order(group->rank, partner));
        mv2_wait(plan);
        input = work;
    }
    if (mv2_has_smaller_tier(tiers)) {
        const mv2_span_t own = mv2_tier_own_parts(tiers, work, 1);
        mv2_recv_reduce(plan, group, mv2_tier_member_below(tiers), own, own, MV2_OWN_FIRST);
        mv2_wait(plan);
    }
    mv2_link_to_larger_tier(plan, tiers, mv2_send, input);
}
