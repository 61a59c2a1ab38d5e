#include "algos/algorithms.h"
#include "algos/subtree_blocks.h"
#include "algos/tree.h"

void mv2_gather_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    if (group->rank != call->root) {
        mv2_send(plan, group, call->root, mv2_src(call));
        return;
    }
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        const mv2_rank_t peer = mv2_rank_ahead(group, hops);
        mv2_recv(plan, group, peer, mv2_dst_block(call, peer));
    }
    mv2_copy(plan, mv2_dst_block(call, group->rank), mv2_src(call));
}

static void gather_at_root(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_call_t *call)
{
    const mv2_rotation_t rotation = mv2_rotation(plan, tree, &call->dst);
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_seat_recv(plan, &tree->seats, child.seat, mv2_rotated_run(&rotation, child));
    }
    mv2_copy(plan, mv2_dst_block(call, call->root), mv2_src(call));
    mv2_wait(plan);
    mv2_copy(plan, rotation.before_end.blocks, rotation.before_end.staged);
    mv2_copy(plan, rotation.after_end.blocks, rotation.after_end.staged);
}

void mv2_gather_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, MV2_BINOMIAL);
    if (!mv2_has_parent(&tree)) {
        gather_at_root(plan, &tree, call);
        return;
    }
    const mv2_parts_t blocks = mv2_subtree_room(plan, &tree, mv2_src(call));
    mv2_copy(plan, mv2_parts_at(&blocks, tree.seats.own), mv2_src(call));
    mv2_tree_gather(plan, &tree, &blocks);
}
