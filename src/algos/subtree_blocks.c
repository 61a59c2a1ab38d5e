#include "algos/subtree_blocks.h"

mv2_parts_t mv2_subtree_room(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t own)
{
    mv2_span_t whole = tree->size == 1 ? own : mv2_scratch(plan, tree->size * own.length);
    /* Parts are counted from seat 0, though only this subtree's exist. */
    whole.offset -= (int64_t)(tree->seats.own * own.length);
    whole.length = tree->seats.count * own.length;
    return (mv2_parts_t){.whole = whole, .share = own.length};
}

static bool wraps_round(const mv2_seats_t *seats, mv2_subtree_t child)
{
    return mv2_seat_member(seats, child.seat) + child.size > seats->count;
}

mv2_rotation_t mv2_rotation(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_blocks_t *blocks)
{
    mv2_rotation_t rotation = {.seats = &tree->seats, .blocks = blocks};
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        if (wraps_round(&tree->seats, child)) {
            const mv2_rank_t first = mv2_seat_member(&tree->seats, child.seat);
            const mv2_rank_t before_end = tree->seats.count - first;
            const mv2_span_t front = mv2_block_run(blocks, first, before_end);
            mv2_span_t staged = mv2_scratch(plan, child.size * blocks->first.length);
            rotation.before_end = (mv2_staging_t){front, mv2_cut_front(&staged, front.length)};
            rotation.after_end =
                (mv2_staging_t){mv2_block_run(blocks, 0, child.size - before_end), staged};
        }
    }
    return rotation;
}

mv2_span_t mv2_rotated_run(const mv2_rotation_t *rotation, mv2_subtree_t child)
{
    const mv2_span_t start =
        wraps_round(rotation->seats, child)
            ? rotation->before_end.staged
            : mv2_block(rotation->blocks, mv2_seat_member(rotation->seats, child.seat));
    return mv2_part(start, 0, child.size * rotation->blocks->first.length);
}
