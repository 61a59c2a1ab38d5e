#include "algos/algorithms.h"
#include "algos/subtree_blocks.h"
#include "algos/tree.h"

void mv2_scatter_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    if (group->rank != call->root) {
        mv2_recv(plan, group, call->root, mv2_dst(call));
        return;
    }
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        const mv2_rank_t peer = mv2_rank_ahead(group, hops);
        mv2_send(plan, group, peer, mv2_src_block(call, peer));
    }
    mv2_copy(plan, mv2_dst(call), mv2_src_block(call, group->rank));
}

static void scatter_from_root(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_call_t *call)
{
    const mv2_rotation_t rotation = mv2_rotation(plan, tree, &call->src);
    mv2_copy(plan, rotation.before_end.staged, rotation.before_end.blocks);
    mv2_copy(plan, rotation.after_end.staged, rotation.after_end.blocks);
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_seat_send(plan, &tree->seats, child.seat, mv2_rotated_run(&rotation, child));
    }
    mv2_copy(plan, mv2_dst(call), mv2_src_block(call, call->root));
}

void mv2_scatter_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, MV2_BINOMIAL);
    if (!mv2_has_parent(&tree)) {
        scatter_from_root(plan, &tree, call);
        return;
    }
    const mv2_parts_t blocks = mv2_subtree_room(plan, &tree, mv2_dst(call));
    mv2_tree_scatter(plan, &tree, &blocks);
    mv2_copy(plan, mv2_dst(call), mv2_parts_at(&blocks, tree.seats.own));
}
