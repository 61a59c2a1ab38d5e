/* The collectives that move no data: barrier, fanin and fanout. */
#include "algos/algorithms.h"
#include "algos/tree.h"
#include "base/numbers.h"

static void shift_signal(mv2_builder_t *plan, const mv2_group_t *group, mv2_rank_t to,
                         mv2_rank_t from)
{
    mv2_send_signal(plan, group, to);
    mv2_recv_signal(plan, group, from);
}

/* Members beyond the largest power of two report to one within it, who releases them later. */
void mv2_barrier_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t core = mv2_floor_power_of_two(group->size);
    const mv2_rank_t mate = group->rank ^ core;

    if (group->rank >= core) {
        shift_signal(plan, group, mate, mate);
        return;
    }
    if (mate < group->size) {
        mv2_recv_signal(plan, group, mate);
        mv2_wait(plan);
    }
    for (mv2_rank_t width = 1; width < core; width *= 2) {
        shift_signal(plan, group, group->rank ^ width, group->rank ^ width);
        mv2_wait(plan);
    }
    if (mate < group->size) {
        mv2_send_signal(plan, group, mate);
    }
}

/* After the round at distance d, a member has heard from the 2d - 1 before it. */
void mv2_barrier_dissemination(mv2_builder_t *plan, const mv2_stage_t *stage,
                               const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    for (mv2_rank_t hops = 1; hops < group->size; hops *= 2) {
        shift_signal(plan, group, mv2_rank_ahead(group, hops), mv2_rank_behind(group, hops));
        mv2_wait(plan);
    }
}

void mv2_barrier_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        mv2_send_signal(plan, group, mv2_rank_ahead(group, hops));
    }
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        mv2_recv_signal(plan, group, mv2_rank_behind(group, hops));
    }
}

static void fan_in(mv2_builder_t *plan, mv2_tree_t tree)
{
    const mv2_seats_t *seats = &tree.seats;
    for (mv2_rank_t index = 0; index < tree.children; index++) {
        mv2_recv_signal(plan, seats->group,
                        mv2_seat_member(seats, mv2_tree_child(&tree, index).seat));
    }
    mv2_wait(plan);
    if (mv2_has_parent(&tree)) {
        mv2_send_signal(plan, seats->group, mv2_seat_member(seats, tree.parent));
    }
}

static void fan_out(mv2_builder_t *plan, mv2_tree_t tree)
{
    const mv2_seats_t *seats = &tree.seats;
    if (mv2_has_parent(&tree)) {
        mv2_recv_signal(plan, seats->group, mv2_seat_member(seats, tree.parent));
    }
    mv2_wait(plan);
    for (mv2_rank_t index = tree.children; index-- > 0;) {
        mv2_send_signal(plan, seats->group,
                        mv2_seat_member(seats, mv2_tree_child(&tree, index).seat));
    }
}

void mv2_fanin_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_in(plan, mv2_flat_tree(&stage->group, call->root));
}

void mv2_fanin_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_in(plan, mv2_rooted_tree(&stage->group, call->root, stage->radix));
}

void mv2_fanout_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_out(plan, mv2_flat_tree(&stage->group, call->root));
}

void mv2_fanout_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_out(plan, mv2_rooted_tree(&stage->group, call->root, stage->radix));
}

void mv2_barrier_two_level(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    const mv2_call_t at_leader = mv2_subcall(call, 0, mv2_nothing(), mv2_nothing());
    mv2_run_stage(plan, &levels->node, &at_leader);
    if (mv2_is_leader(levels)) {
        mv2_run_stage(plan, &levels->leaders, call);
    }
    mv2_fanout_knomial(plan, &levels->node, &at_leader);
}
