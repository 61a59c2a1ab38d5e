#include "algos/tree.h"

#include "base/numbers.h"

mv2_tree_t mv2_tree(mv2_seats_t seats, uint32_t radix)
{
    const mv2_rank_t seats_after = seats.count - 1 - seats.own;
    uint64_t children = 0;
    uint64_t reach = 1;
    for (; reach < seats.count && seats.own % (reach * radix) == 0; reach *= radix) {
        children += mv2_min(radix - 1, seats_after / reach);
    }
    return (mv2_tree_t){.seats = seats,
                        .radix = radix,
                        .parent = seats.own - (mv2_rank_t)(seats.own % (reach * radix)),
                        .children = (mv2_rank_t)children,
                        .size = (mv2_rank_t)mv2_min(reach, seats_after + 1)};
}

mv2_tree_t mv2_flat_tree(const mv2_group_t *group, mv2_rank_t root)
{
    return mv2_rooted_tree(group, root, (uint32_t)mv2_max(group->size, MV2_BINOMIAL));
}

mv2_tree_t mv2_line_tree(mv2_seats_t seats)
{
    return (mv2_tree_t){.seats = seats,
                        .radix = MV2_BINOMIAL,
                        .parent = seats.own - (seats.own > 0),
                        .children = seats.own + 1 < seats.count,
                        .size = seats.count - seats.own};
}

mv2_subtree_t mv2_tree_child(const mv2_tree_t *tree, mv2_rank_t index)
{
    const mv2_rank_t per_level = tree->radix - 1;
    mv2_rank_t reach = 1;
    for (; index >= per_level; index -= per_level) {
        reach *= tree->radix;
    }
    const mv2_rank_t seat = tree->seats.own + (index + 1) * reach;
    return (mv2_subtree_t){seat, (mv2_rank_t)mv2_min(reach, tree->seats.count - seat)};
}

void mv2_tree_bcast(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t data)
{
    if (mv2_has_parent(tree)) {
        mv2_seat_recv(plan, &tree->seats, tree->parent, data);
        mv2_wait(plan);
    }
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        mv2_seat_send(plan, &tree->seats, mv2_tree_child(tree, index).seat, data);
        if (index % (tree->radix - 1) == 0) {
            mv2_wait(plan); /* Larger subtrees have further to go, so they get the link first. */
        }
    }
}

void mv2_tree_scatter(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts)
{
    const mv2_seats_t *seats = &tree->seats;
    if (mv2_has_parent(tree)) {
        mv2_seat_recv(plan, seats, tree->parent, mv2_parts_run(parts, seats->own, tree->size));
        mv2_wait(plan);
    }
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_seat_send(plan, seats, child.seat, mv2_parts_run(parts, child.seat, child.size));
    }
}

void mv2_tree_gather(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts)
{
    const mv2_seats_t *seats = &tree->seats;
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_seat_recv(plan, seats, child.seat, mv2_parts_run(parts, child.seat, child.size));
    }
    if (mv2_has_parent(tree)) {
        mv2_wait(plan);
        mv2_seat_send(plan, seats, tree->parent, mv2_parts_run(parts, seats->own, tree->size));
    }
}

mv2_parts_t mv2_tree_scatter_evenly(mv2_builder_t *plan, const mv2_seats_t *seats, mv2_span_t data)
{
    const mv2_tree_t tree = mv2_tree(*seats, MV2_BINOMIAL);
    const mv2_parts_t parts = mv2_parts_split(data, seats->count, 1);
    mv2_tree_scatter(plan, &tree, &parts);
    mv2_wait(plan);
    return parts;
}
