/* Reduces with the canonical bracketing (see algos/registry.h). */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/doubling.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"
#include "algos/patterns/tiers.h"
#include "algos/patterns/virtual_ranks.h"

/* A run's sum is with its first member, unless the root lies in the run. */
static mv2_rank_t holder_of(mv2_rank_run_t run, mv2_rank_t root)
{
    return root - run.first < run.count ? root : run.first;
}

static void reduce_canonical_tree(mv2_builder_t *plan, const mv2_stage_t *stage,
                                  const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(&stage->group, 0);
    mv2_span_t partial = mv2_src(call);
    mv2_span_t room = mv2_dst(call);

    for (mv2_rank_t width = 1; width < vranks.count; width *= 2) {
        const mv2_rank_t holder = holder_of(mv2_run_of(&vranks, vranks.own, 2 * width), call->root);
        const mv2_rank_run_t other = mv2_run_of(&vranks, vranks.own ^ width, width);
        if (holder != vranks.own) {
            mv2_vrank_send(plan, &vranks, holder, partial);
            return;
        }
        if (other.count > 0) {
            room = room.length > 0 ? room : mv2_scratch(plan, partial.length);
            mv2_vrank_recv_reduce(plan, &vranks, other.first, room, partial);
            mv2_wait(plan);
            partial = room;
        }
    }
    mv2_copy(plan, room, partial);
}

const mv2_algorithm_t mv2_reduce_canonical_tree_row = {
    .name = "canonical_tree",
    .roles = MV2_ROLE_FLAT,
    .canonical = true,
    .summary = "up a binomial tree in rank order, which bends towards the root",
    .cost = "log p (alpha + n beta)",
    .build = reduce_canonical_tree,
};

/* The first tier gathers at the root, or for a root outside it at member 0. */
static void reduce_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                     const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t vranks = mv2_tier_part_count(group);
    const mv2_rank_t top = call->root < vranks ? call->root : 0;
    const mv2_span_t room =
        group->rank == call->root ? mv2_dst(call) : mv2_scratch(plan, mv2_src(call).length);
    const mv2_tiers_t tiers = mv2_tiers_of(group, mv2_parts_split(room, vranks, call->element));

    mv2_reduce_tiers(plan, &tiers, mv2_src(call));
    for (mv2_rank_t width = 1; group->rank < vranks && width < vranks; width *= 2) {
        const mv2_rank_t partner = mv2_tier_member(tiers.own, tiers.vrank ^ width);
        if ((tiers.vrank ^ mv2_reverse_bits(top, vranks)) & width) {
            mv2_send(plan, group, partner, mv2_tier_own_parts(&tiers, room, width));
            return;
        }
        mv2_recv(plan, group, partner, mv2_tier_partner_parts(&tiers, room, width));
        mv2_wait(plan);
    }
    if (top != call->root && group->rank == top) {
        mv2_send(plan, group, call->root, room);
    } else if (top != call->root && group->rank == call->root) {
        mv2_recv(plan, group, top, room);
    }
}

const mv2_algorithm_t mv2_reduce_canonical_halving_row = {
    .name = "canonical_halving",
    .roles = MV2_ROLE_FLAT,
    .canonical = true,
    .summary = "halving in tiers of 2^i ranks, then a binomial gather",
    .cost = "2 log p alpha + 2 n beta, up to twice",
    .build = reduce_canonical_halving,
};
