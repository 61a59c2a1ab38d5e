#include "algos/patterns/doubling.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"
#include "algos/patterns/virtual_ranks.h"

enum { BEFORE, AFTER, SIDES };

/* The blocks on one side of the run of `vrank`. */
static mv2_span_t outside_run(const mv2_parts_t *parts, const mv2_virtual_ranks_t *vranks,
                              mv2_rank_t vrank, mv2_rank_t width, int side)
{
    const mv2_rank_run_t run = mv2_run_of(vranks, vrank, width);
    const mv2_rank_t end = run.first + run.count;
    return side == BEFORE ? mv2_parts_run(parts, 0, run.first)
                          : mv2_parts_run(parts, end, vranks->count - end);
}

static void swap_outsides(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t width,
                          const mv2_parts_t *held, const mv2_parts_t *inbox)
{
    const mv2_rank_t partner = vranks->own ^ width;
    for (int side = 0; side < SIDES; side++) {
        mv2_start_swap(plan, vranks, width, outside_run(held, vranks, vranks->own, width, side),
                       outside_run(inbox, vranks, partner, width, side));
    }
    mv2_wait(plan);
    for (int side = 0; side < SIDES; side++) {
        mv2_pass_on_swap(plan, vranks, width, outside_run(inbox, vranks, partner, width, side));
    }
}

/* Before each round, a member has its run's result for its own block and for all blocks outside
 * the run. */
static void reduce_scatter_recursive_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                              const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(&stage->group, 0);
    mv2_parts_t held = mv2_parts_packed(&call->src, vranks.count);
    mv2_span_t own = mv2_src_block(call, vranks.own);
    const mv2_parts_t inbox = mv2_parts_in(held, mv2_scratch(plan, held.whole.length));
    const mv2_parts_t work = mv2_parts_in(held, mv2_room_for_input(plan, call, held.whole));

    for (mv2_rank_t width = 1; width < vranks.count; width *= 2) {
        const mv2_order_t order = mv2_rank_order(vranks.own, vranks.own ^ width);
        if (mv2_run_of(&vranks, vranks.own ^ width, width).count == 0) {
            continue;
        }
        swap_outsides(plan, &vranks, width, &held, &inbox);
        mv2_reduce_in_order(plan, order, mv2_dst(call), own, mv2_parts_run(&inbox, vranks.own, 1));
        for (int side = 0; side < SIDES; side++) {
            mv2_reduce_in_order(plan, order,
                                outside_run(&work, &vranks, vranks.own, 2 * width, side),
                                outside_run(&held, &vranks, vranks.own, 2 * width, side),
                                outside_run(&inbox, &vranks, vranks.own, 2 * width, side));
        }
        mv2_wait(plan);
        held = work;
        own = mv2_dst(call);
    }
    mv2_copy(plan, mv2_dst(call), own);
}

const mv2_algorithm_t mv2_reduce_scatter_recursive_doubling_row = {
    .name = "recursive_doubling",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_MODEST_INPUT,
    .substitute = "canonical_pairwise",
    .canonical = true,
    .summary = "swap all blocks but those of one's own subtree, in rank order",
    .cost = "log p (alpha + p n beta)",
    .build = reduce_scatter_recursive_doubling,
};
