/* The ranks' blocks in node order: node 0's in ascending rank, then node 1's, and so on, without
 * gaps. In that order a node's blocks are one message, whatever the placement. */
#ifndef MV2_ALGOS_HIERARCHY_NODE_ORDER_H
#define MV2_ALGOS_HIERARCHY_NODE_ORDER_H

#include "algos/hierarchy/stage.h"

/* Room for `blocks` in node order: their own place, if they lie so already. */
mv2_span_t mv2_node_order_room(mv2_builder_t *plan, const mv2_topology_t *topology,
                               const mv2_blocks_t *blocks);

/* Copies between `blocks` and their `room`. Evenly spaced blocks take one step. */
void mv2_pack_by_node(mv2_builder_t *plan, const mv2_topology_t *topology,
                      const mv2_blocks_t *blocks, mv2_span_t room);
void mv2_unpack_by_node(mv2_builder_t *plan, const mv2_topology_t *topology,
                        const mv2_blocks_t *blocks, mv2_span_t room);

/* The room of `blocks`, cut into one block for each node. Release the result. */
mv2_blocks_t mv2_cut_by_node(mv2_builder_t *plan, const mv2_topology_t *topology,
                             const mv2_blocks_t *blocks, mv2_span_t room);

/* One node's block of that room, cut into one for each of its ranks. Release the result. */
mv2_blocks_t mv2_cut_by_rank(mv2_builder_t *plan, const mv2_group_t *node,
                             const mv2_blocks_t *blocks, mv2_span_t room);

#endif
