#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/subtree_blocks.h"
#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"

static void gather_at_root(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_call_t *call)
{
    const mv2_rotation_t rotation = mv2_rotation(plan, tree, &call->dst);
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_vrank_recv(plan, &tree->vranks, child.vrank, mv2_rotated_run(&rotation, child));
    }
    mv2_copy(plan, mv2_dst_block(call, call->root), mv2_src(call));
    mv2_wait(plan);
    mv2_copy(plan, rotation.before_end.blocks, rotation.before_end.staged);
    mv2_copy(plan, rotation.after_end.blocks, rotation.after_end.staged);
}

static void gather_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, MV2_BINOMIAL);
    if (!mv2_has_parent(&tree)) {
        gather_at_root(plan, &tree, call);
        return;
    }
    const mv2_parts_t blocks = mv2_subtree_room(plan, &tree, mv2_src(call));
    mv2_copy(plan, mv2_parts_at(&blocks, tree.vranks.own), mv2_src(call));
    mv2_tree_gather(plan, &tree, &blocks);
}

const mv2_algorithm_t mv2_gather_binomial_row = {
    .name = "binomial",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_INTRA,
    .summary = "whole subtrees go up a binomial tree",
    .cost = "log p alpha + (p-1) n beta",
    .build = gather_binomial,
};

const mv2_algorithm_t mv2_gather_two_level_binomial_row = {
    .name = "two_level_binomial",
    .roles = MV2_ROLE_LEADERS,
    .summary = "nodes' blocks go up a binomial tree of leaders",
    .cost = "log p alpha + (p-1) n beta",
    .build = gather_binomial,
};
