#include "algos/patterns/tree.h"

#include "base/numbers.h"

mv2_tree_t mv2_tree(mv2_virtual_ranks_t vranks, uint32_t radix)
{
    const mv2_rank_t vranks_after = vranks.count - 1 - vranks.own;
    uint64_t children = 0;
    uint64_t reach = 1;
    for (; reach < vranks.count && vranks.own % (reach * radix) == 0; reach *= radix) {
        children += mv2_min(radix - 1, vranks_after / reach);
    }
    return (mv2_tree_t){.vranks = vranks,
                        .radix = radix,
                        .parent = vranks.own - (mv2_rank_t)(vranks.own % (reach * radix)),
                        .children = (mv2_rank_t)children,
                        .size = (mv2_rank_t)mv2_min(reach, vranks_after + 1)};
}

mv2_tree_t mv2_flat_tree(const mv2_group_t *group, mv2_rank_t root)
{
    return mv2_rooted_tree(group, root, (uint32_t)mv2_max(group->size, MV2_BINOMIAL));
}

mv2_tree_t mv2_line_tree(mv2_virtual_ranks_t vranks)
{
    return (mv2_tree_t){.vranks = vranks,
                        .radix = MV2_BINOMIAL,
                        .parent = vranks.own - (vranks.own > 0),
                        .children = vranks.own + 1 < vranks.count,
                        .size = vranks.count - vranks.own};
}

mv2_subtree_t mv2_tree_child(const mv2_tree_t *tree, mv2_rank_t index)
{
    const mv2_rank_t per_level = tree->radix - 1;
    mv2_rank_t reach = 1;
    for (; index >= per_level; index -= per_level) {
        reach *= tree->radix;
    }
    const mv2_rank_t vrank = tree->vranks.own + (index + 1) * reach;
    return (mv2_subtree_t){vrank, (mv2_rank_t)mv2_min(reach, tree->vranks.count - vrank)};
}

void mv2_tree_bcast(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t data)
{
    if (mv2_has_parent(tree)) {
        mv2_vrank_recv(plan, &tree->vranks, tree->parent, data);
        mv2_wait(plan);
    }
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        mv2_vrank_send(plan, &tree->vranks, mv2_tree_child(tree, index).vrank, data);
        if (index % (tree->radix - 1) == 0) {
            mv2_wait(plan); /* Larger subtrees have further to go, so they get the link first. */
        }
    }
}

void mv2_tree_scatter(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts)
{
    const mv2_virtual_ranks_t *vranks = &tree->vranks;
    if (mv2_has_parent(tree)) {
        mv2_vrank_recv(plan, vranks, tree->parent, mv2_parts_run(parts, vranks->own, tree->size));
        mv2_wait(plan);
    }
    for (mv2_rank_t index = tree->children; index-- > 0;) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_vrank_send(plan, vranks, child.vrank, mv2_parts_run(parts, child.vrank, child.size));
    }
}

void mv2_tree_gather(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts)
{
    const mv2_virtual_ranks_t *vranks = &tree->vranks;
    for (mv2_rank_t index = 0; index < tree->children; index++) {
        const mv2_subtree_t child = mv2_tree_child(tree, index);
        mv2_vrank_recv(plan, vranks, child.vrank, mv2_parts_run(parts, child.vrank, child.size));
    }
    if (mv2_has_parent(tree)) {
        mv2_wait(plan);
        mv2_vrank_send(plan, vranks, tree->parent, mv2_parts_run(parts, vranks->own, tree->size));
    }
}

mv2_parts_t mv2_tree_scatter_evenly(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                                    mv2_span_t data)
{
    const mv2_tree_t tree = mv2_tree(*vranks, MV2_BINOMIAL);
    const mv2_parts_t parts = mv2_parts_split(data, vranks->count, 1);
    mv2_tree_scatter(plan, &tree, &parts);
    mv2_wait(plan);
    return parts;
}
