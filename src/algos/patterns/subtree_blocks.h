/* Where a tree that gathers or scatters equal blocks keeps those of a subtree. */
#ifndef MV2_ALGOS_PATTERNS_SUBTREE_BLOCKS_H
#define MV2_ALGOS_PATTERNS_SUBTREE_BLOCKS_H

#include "algos/patterns/tree.h"

/* Below the root: a part for each virtual rank of the subtree, in scratch. A leaf's is `own`
 * itself. */
mv2_parts_t mv2_subtree_room(mv2_builder_t *plan, const mv2_tree_t *tree, mv2_span_t own);

typedef struct mv2_staging {
    mv2_span_t blocks, staged;
} mv2_staging_t;

/* At the root, blocks are in the members' order, and virtual ranks start at the root. So one
 * subtree may run past the last block and on from the first. Its two halves are staged in
 * scratch. */
typedef struct mv2_rotation {
    const mv2_virtual_ranks_t *vranks;
    const mv2_blocks_t *blocks;
    mv2_staging_t before_end, after_end; /* empty if no subtree wraps round */
} mv2_rotation_t;

mv2_rotation_t mv2_rotation(mv2_builder_t *plan, const mv2_tree_t *tree,
                            const mv2_blocks_t *blocks);

/* The message to or from one of the root's children. */
mv2_span_t mv2_rotated_run(const mv2_rotation_t *rotation, mv2_subtree_t child);

#endif
