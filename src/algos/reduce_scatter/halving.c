/* Reduce-scatters that swap half of what is left in each round. */
#include "algos/reduce_scatter/halving.h"

#include "algos/patterns/doubling.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"
#include "algos/patterns/tiers.h"
#include "algos/patterns/virtual_ranks.h"
#include "base/numbers.h"

void mv2_reduce_scatter_recursive_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                          const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_folded(&stage->group, 0);
    mv2_parts_t input = mv2_parts_packed(&call->src, stage->group.size);
    input.pairs = vranks.pairs;

    if (mv2_is_folded_away(&vranks)) {
        mv2_fold(plan, &vranks, mv2_nothing(), input.whole);
        mv2_unfold(plan, &vranks, mv2_dst(call));
        return;
    }
    const bool needs_room = vranks.count > 2 || mv2_shares_vrank(&vranks);
    const mv2_parts_t work = mv2_parts_in(
        input, needs_room ? mv2_room_for_input(plan, call, input.whole) : mv2_nothing());
    input.whole = mv2_fold(plan, &vranks, work.whole, input.whole);

    /* A shared virtual rank ends up with two blocks: this member's, then its mate's. */
    mv2_span_t result =
        mv2_shares_vrank(&vranks) ? mv2_parts_run(&work, vranks.own, 1) : mv2_dst(call);
    mv2_halving_reduce_scatter(plan, &vranks, input, work.whole, result);
    const mv2_span_t own = mv2_cut_front(&result, mv2_dst(call).length);
    mv2_unfold(plan, &vranks, result);
    mv2_copy(plan, mv2_dst(call), own);
}

const mv2_algorithm_t mv2_reduce_scatter_recursive_halving_row = {
    .name = "recursive_halving",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .needs = MV2_NEEDS_COMMUTATIVE,
    .substitute = "noncommutative",
    .summary = "swap half of what is left, the farthest partner first",
    .cost = "log p alpha + (p-1) n beta",
    .build = mv2_reduce_scatter_recursive_halving,
};

/* The even or the odd blocks of `blocks`, side by side. */
static mv2_span_t every_second(mv2_builder_t *plan, mv2_span_t blocks, uint64_t block,
                               uint64_t parity)
{
    const mv2_span_t first = mv2_part(blocks, parity * block, block);
    if (blocks.length == 2 * block) {
        return first;
    }
    const mv2_span_t packed = mv2_scratch(plan, blocks.length / 2);
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_part(packed, 0, block), (int64_t)block},
                     (mv2_pieces_t){first, (int64_t)(2 * block)}, packed.length / block);
    return packed;
}

/* Halving with the nearest partner first keeps rank order, but needs the blocks in bit-reversed
 * order. Each round sorts them by one more bit, which takes two steps instead of p. */
static void reduce_scatter_noncommutative(mv2_builder_t *plan, const mv2_stage_t *stage,
                                          const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(&stage->group, 0);
    const uint64_t block = mv2_dst(call).length;
    mv2_span_t held = mv2_parts_packed(&call->src, vranks.count).whole;

    for (mv2_rank_t width = 1; width < vranks.count; width *= 2) {
        const mv2_rank_t partner = vranks.own ^ width;
        mv2_vrank_send(plan, &vranks, partner,
                       every_second(plan, held, block, partner / width % 2));
        const mv2_span_t kept = every_second(plan, held, block, vranks.own / width % 2);
        held = kept.length == block ? mv2_dst(call) : kept;
        mv2_vrank_recv_reduce(plan, &vranks, partner, held, kept);
        mv2_wait(plan);
    }
    mv2_copy(plan, mv2_dst(call), held);
}

const mv2_algorithm_t mv2_reduce_scatter_noncommutative_row = {
    .name = "noncommutative",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_POWER_OF_TWO | MV2_NEEDS_EQUAL_BLOCKS | MV2_NEEDS_MODEST_INPUT,
    .substitute = "recursive_doubling",
    .canonical = true,
    .summary = "halving in rank order, the nearest partner first",
    .cost = "log p alpha + (p-1) n beta",
    .build = reduce_scatter_noncommutative,
};

/* A virtual rank's part is one block or two, which it hands to their owners in the end. */
static void reduce_scatter_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                             const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t vranks = mv2_tier_part_count(group);
    const mv2_parts_t input = mv2_parts_packed(&call->src, group->size);
    const mv2_parts_t blocks = mv2_parts_in(input, mv2_room_for_input(plan, call, input.whole));
    mv2_tiers_t tiers = mv2_tiers_of(group, blocks);
    const mv2_rank_t pairs = tiers.parts.pairs = group->size - vranks;

    mv2_reduce_tiers(plan, &tiers, input.whole);
    const mv2_rank_t holder =
        mv2_reverse_bits(group->rank < 2 * pairs ? group->rank / 2 : group->rank - pairs, vranks);
    const mv2_rank_t first = tiers.vrank + (mv2_rank_t)mv2_min(tiers.vrank, pairs);
    const mv2_rank_t held = group->rank < vranks ? 1U + (tiers.vrank < pairs) : 0;
    mv2_deliver_blocks(plan, group, &blocks, (mv2_rank_run_t){first, held}, holder, mv2_dst(call));
}

const mv2_algorithm_t mv2_reduce_scatter_canonical_halving_row = {
    .name = "canonical_halving",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_MODEST_INPUT,
    .substitute = "canonical_pairwise",
    .canonical = true,
    .summary = "halving in tiers of 2^i ranks, then blocks go to their owners",
    .cost = "(1 + log p) alpha + p n beta, up to twice",
    .build = reduce_scatter_canonical_halving,
};
