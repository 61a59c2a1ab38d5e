#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/subtree_blocks.h"
#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"

static void scatter_from_root(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_call_t *call)
{
    const mv2_rotation_t rotation = mv2_rotation(plan, tree, &call->src);
    mv2_copy(plan, rotation.before_end.staged, rotation.before_end.blocks);
    mv2_copy(plan, rotation.after_end.staged, rotation.after_end.blocks);
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_vrank_send(plan, &tree->vranks, child.vrank, mv2_rotated_run(&rotation, child));
    }
    mv2_copy(plan, mv2_dst(call), mv2_src_block(call, call->root));
}

static void scatter_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, MV2_BINOMIAL);
    if (!mv2_has_parent(&tree)) {
        scatter_from_root(plan, &tree, call);
        return;
    }
    const mv2_parts_t blocks = mv2_subtree_room(plan, &tree, mv2_dst(call));
    mv2_tree_scatter(plan, &tree, &blocks);
    mv2_copy(plan, mv2_dst(call), mv2_parts_at(&blocks, tree.vranks.own));
}

const mv2_algorithm_t mv2_scatter_binomial_row = {
    .name = "binomial",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_INTRA,
    .summary = "whole subtrees go down a binomial tree",
    .cost = "log p alpha + (p-1) n beta",
    .build = scatter_binomial,
};

const mv2_algorithm_t mv2_scatter_two_level_binomial_row = {
    .name = "two_level_binomial",
    .roles = MV2_ROLE_LEADERS,
    .summary = "nodes' blocks go down a binomial tree of leaders",
    .cost = "log p alpha + (p-1) n beta",
    .build = scatter_binomial,
};
