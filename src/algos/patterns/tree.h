/* K-nomial trees over virtual ranks, rooted at 0. The parent of v is v with its lowest nonzero
 * digit in base k cleared, so every subtree is a run of virtual ranks. With k = 3 and 8 of them:
 *
 *     0 -+- 1
 *        +- 2
 *        +- 3 -+- 4
 *        |     +- 5
 *        +- 6 --- 7
 */
#ifndef MV2_ALGOS_PATTERNS_TREE_H
#define MV2_ALGOS_PATTERNS_TREE_H

#include "algos/patterns/parts.h"
#include "algos/patterns/virtual_ranks.h"

enum { MV2_BINOMIAL = 2 };

/* One virtual rank's place in the tree. */
typedef struct mv2_tree {
    mv2_virtual_ranks_t vranks;
    uint32_t radix;
    mv2_rank_t parent;
    mv2_rank_t children;
    mv2_rank_t size; /* of its subtree */
} mv2_tree_t;

typedef struct mv2_subtree {
    mv2_rank_t vrank, size;
} mv2_subtree_t;

mv2_tree_t mv2_tree(mv2_virtual_ranks_t vranks, uint32_t radix);

static inline mv2_tree_t mv2_rooted_tree(const mv2_group_t *group, mv2_rank_t root, uint32_t radix)
{
    return mv2_tree(mv2_virtual_ranks_from(group, root), radix);
}

/* The tree in which all other members are children of `root`. */
mv2_tree_t mv2_flat_tree(const mv2_group_t *group, mv2_rank_t root);

/* Not k-nomial: each virtual rank is the only child of the one before. */
mv2_tree_t mv2_line_tree(mv2_virtual_ranks_t vranks);

/* Children are numbered from the nearest to the farthest. */
mv2_subtree_t mv2_tree_child(const mv2_tree_t *tree, mv2_rank_t index);

static inline bool mv2_has_parent(const mv2_tree_t *tree)
{
    return tree->vranks.own != 0;
}

/* The root's `data` goes to all, one level of children at a time and the farthest first. */
void mv2_tree_bcast(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t data);

/* Each virtual rank gets its subtree's parts from the root, or sends them there. */
void mv2_tree_scatter(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts);
void mv2_tree_gather(mv2_builder_t *plan, const mv2_tree_t *tree, const mv2_parts_t *parts);

/* The first half of a long bcast: cuts `data` into a part for each virtual rank, and scatters
 * them. */
mv2_parts_t mv2_tree_scatter_evenly(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                                    mv2_span_t data);

#endif
