/* k trees of degree k over the same virtual ranks, in which a virtual rank has children in one tree
 * only, or at a border in two. If each tree carries 1/k of the data, a virtual rank sends as much
 * as it receives, and so a pipeline moves at the full rate of a link. With k = 2 these are the two
 * trees of Sanders, Speck and Traeff.
 *
 * Virtual rank 0 has one child in each tree. The others form a heap, which starts at another
 * virtual rank in each tree. With k = 2 and 7 virtual ranks:
 *
 *     0 --- 1 -+- 2 -+- 4        0 --- 4 -+- 5 -+- 1
 *              |     +- 5                 |     +- 2
 *              +- 3 --- 6                 +- 6 --- 3
 */
#ifndef MV2_ALGOS_PATTERNS_FOREST_H
#define MV2_ALGOS_PATTERNS_FOREST_H

#include "algos/patterns/virtual_ranks.h"

/* More trees than a plan has lanes could not run side by side. */
enum { MV2_MAX_TREES = MV2_MAX_LANES };

/* One virtual rank's neighbours in one tree, as members of the group. */
typedef struct mv2_branch {
    bool has_parent;
    mv2_rank_t parent;
    mv2_rank_t child_count, children[MV2_MAX_TREES];
} mv2_branch_t;

static inline uint32_t mv2_forest_size(uint32_t radix)
{
    return radix < MV2_MAX_TREES ? radix : MV2_MAX_TREES;
}

/* Tree numbers go round. */
mv2_branch_t mv2_forest_branch(const mv2_virtual_ranks_t *vranks, uint32_t radix, uint32_t tree);

#endif
