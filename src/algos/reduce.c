#include "algos/algorithms.h"
#include "algos/doubling.h"
#include "algos/segments.h"
#include "algos/tree.h"

static bool has_dst(const mv2_call_t *call)
{
    return mv2_dst(call).length > 0;
}

static mv2_span_t room_for_vector(mv2_builder_t *plan, const mv2_call_t *call)
{
    return has_dst(call) ? mv2_dst(call) : mv2_scratch(plan, mv2_src(call).length);
}

/* Combines the children's vectors as they come, nearest first, which is in the seats' order.
 * Returns where the subtree's vector is. */
static mv2_span_t reduce_up(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_call_t *call)
{
    const mv2_seats_t *seats = &tree->seats;
    const mv2_span_t room = tree->children > 0 ? room_for_vector(plan, call) : mv2_nothing();
    mv2_span_t partial = mv2_src(call);

    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_rank_t child = mv2_seat_member(seats, mv2_tree_child(tree, index).seat);
        mv2_recv_reduce(plan, seats->group, child, room, partial, MV2_OWN_FIRST);
        mv2_wait(plan);
        partial = room;
    }
    if (mv2_has_parent(tree)) {
        mv2_seat_send(plan, seats, tree->parent, partial);
        mv2_wait(plan);
    }
    return partial;
}

static void reduce_to_root(mv2_builder_t *plan, mv2_tree_t tree, const mv2_call_t *call)
{
    const mv2_group_t *group = tree.seats.group;
    const mv2_rank_t top = tree.seats.origin;
    const mv2_span_t result = reduce_up(plan, &tree, call);

    if (group->rank == top && top == call->root) {
        mv2_copy(plan, mv2_dst(call), result);
    } else if (group->rank == top) {
        mv2_send(plan, group, call->root, result);
    } else if (group->rank == call->root) {
        mv2_recv(plan, group, top, mv2_dst(call));
    }
}

/* Only a tree from member 0 has its seats in rank order. */
void mv2_reduce_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_rank_t top = call->commutative ? call->root : 0;
    reduce_to_root(plan, mv2_rooted_tree(&stage->group, top, MV2_BINOMIAL), call);
}

void mv2_reduce_line(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    reduce_to_root(plan, mv2_line_tree(mv2_seats_from(&stage->group, call->root)), call);
}

/* In a node, a send leaves the vector in shared memory, and the root combines it from there. */
void mv2_reduce_shmem(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    reduce_to_root(plan, mv2_flat_tree(&stage->group, call->root), call);
}

/* Receives from all children at once: the first straight into `target`, the others into windows.
 * They are combined in a fixed order, so that the result does not depend on timing. */
static void combine_children(mv2_builder_t *plan, const mv2_tree_t *tree,
                             const mv2_windows_t *windows, mv2_span_t target, mv2_span_t own)
{
    mv2_seat_recv_reduce(plan, &tree->seats, mv2_tree_child(tree, 0).seat, target, own);
    for (mv2_rank_t index = 1; index < tree->children; index++) {
        mv2_seat_recv(plan, &tree->seats, mv2_tree_child(tree, index).seat,
                      mv2_window(plan, windows, index - 1));
    }
    mv2_wait(plan);
    for (mv2_rank_t index = 1; index < tree->children; index++) {
        mv2_reduce(plan, target, target, mv2_window(plan, windows, index - 1));
    }
}

/* Alike on all seats: short enough for the root, which has the most children. */
static uint64_t knomial_segment(const mv2_tree_t *tree, const mv2_call_t *call)
{
    mv2_seats_t at_root = tree->seats;
    at_root.own = 0;
    const mv2_rank_t children = mv2_tree(at_root, tree->radix).children;
    return children > 1 ? mv2_whole_units(MV2_WINDOW_BUDGET / children, call->element)
                        : mv2_src(call).length;
}

void mv2_reduce_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, stage->radix);
    if (tree.seats.count == 1) {
        mv2_copy(plan, mv2_dst(call), mv2_src(call));
        return;
    }
    /* One window for each child but the first, and a last one in place of a missing `dst`. */
    const mv2_rank_t window_count = tree.children - (tree.children > 0 && has_dst(call));
    const uint64_t segment = knomial_segment(&tree, call);
    const mv2_windows_t windows = mv2_windows(plan, window_count, mv2_src(call), segment);

    mv2_begin_segments(plan, mv2_src(call).length, segment);
    mv2_span_t partial = mv2_current(plan, mv2_src(call));
    if (tree.children > 0) {
        const mv2_span_t target = has_dst(call) ? mv2_current(plan, mv2_dst(call))
                                                : mv2_window(plan, &windows, window_count - 1);
        combine_children(plan, &tree, &windows, target, partial);
        partial = target;
    }
    if (mv2_has_parent(&tree)) {
        mv2_seat_send(plan, &tree.seats, tree.parent, partial);
        mv2_wait(plan);
    }
    mv2_end_segments(plan);
}

/* Rabenseifner's algorithm. Mirrored seats keep the longest messages between the nearest ranks. */
void mv2_reduce_redscat_gather(mv2_builder_t *plan, const mv2_stage_t *stage,
                               const mv2_call_t *call)
{
    const mv2_seats_t seats = mv2_seats_mirrored(mv2_seats_folded(&stage->group, call->root));
    const mv2_span_t room = mv2_sits_out(&seats) ? mv2_nothing() : room_for_vector(plan, call);
    const mv2_span_t input = mv2_fold(plan, &seats, room, mv2_src(call));

    if (!mv2_sits_out(&seats)) {
        const mv2_tree_t tree = mv2_tree(seats, MV2_BINOMIAL);
        const mv2_parts_t parts = mv2_parts_split(room, seats.count, call->element);
        mv2_halving_reduce_scatter(plan, &seats, mv2_parts_in(parts, input), room,
                                   mv2_parts_at(&parts, seats.own));
        mv2_tree_gather(plan, &tree, &parts);
    }
}
