#include "algos/patterns/subtree_blocks.h"

mv2_parts_t mv2_subtree_room(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t own)
{
    mv2_span_t whole = tree->size == 1 ? own : mv2_scratch(plan, tree->size * own.length);
    /* Parts are counted from virtual rank 0, though only this subtree's exist. */
    whole.offset -= (int64_t)(tree->vranks.own * own.length);
    whole.length = tree->vranks.count * own.length;
    return (mv2_parts_t){.whole = whole, .share = own.length};
}

static bool wraps_round(const mv2_virtual_ranks_t *vranks, mv2_subtree_t child)
{
    return mv2_vrank_member(vranks, child.vrank) + child.size > vranks->count;
}

mv2_rotation_t mv2_rotation(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_blocks_t *blocks)
{
    mv2_rotation_t rotation = {.vranks = &tree->vranks, .blocks = blocks};
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        if (wraps_round(&tree->vranks, child)) {
            const mv2_rank_t first = mv2_vrank_member(&tree->vranks, child.vrank);
            const mv2_rank_t before_end = tree->vranks.count - first;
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
        wraps_round(rotation->vranks, child)
            ? rotation->before_end.staged
            : mv2_block(rotation->blocks, mv2_vrank_member(rotation->vranks, child.vrank));
    return mv2_part(start, 0, child.size * rotation->blocks->first.length);
}
