/* Where a two-level gather or scatter keeps blocks. Any placement will do: they travel in node
 * order. */
#ifndef MV2_ALGOS_HIERARCHY_LEADER_BLOCKS_H
#define MV2_ALGOS_HIERARCHY_LEADER_BLOCKS_H

#include "algos/hierarchy/stage.h"

/* The front of `blocks`, as long as `like`. */
mv2_span_t mv2_first_block(mv2_span_t blocks, mv2_span_t like);

/* Where one rank keeps blocks on their way to or from the root. */
typedef struct mv2_leader_blocks {
    mv2_rank_t hub;   /* the root's leader */
    mv2_blocks_t all; /* at the root and the hub, in node order */
    mv2_span_t node;  /* at a leader: its node's */
} mv2_leader_blocks_t;

/* `at_root` is the root's side of the call, and `own` this rank's block. */
mv2_leader_blocks_t mv2_leader_blocks(mv2_builder_t *plan, const mv2_levels_t *levels,
                                      mv2_rank_t root, const mv2_blocks_t *at_root, mv2_span_t own);

/* Moves each node's blocks straight between its leader and the hub, whatever the nodes' sizes. */
void mv2_link_leaders(mv2_builder_t *plan, const mv2_levels_t *levels,
                      const mv2_leader_blocks_t *kept, mv2_send_or_recv_t *at_hub,
                      mv2_send_or_recv_t *at_leader);

#endif
