/* The first stage of a two-level reduction: each node's vectors are summed at its leader. */
#ifndef MV2_ALGOS_HIERARCHY_NODE_SUM_H
#define MV2_ALGOS_HIERARCHY_NODE_SUM_H

#include "algos/hierarchy/stage.h"

/* Whether this rank leads a node that has others. */
bool mv2_leader_collects(const mv2_levels_t *levels);

/* Returns where a leader has its node's vector: in `room`, unless the leader is alone. Other ranks
 * may offer room too. */
mv2_span_t mv2_reduce_in_node(mv2_builder_t *plan, const mv2_levels_t *levels,
                              const mv2_call_t *call, mv2_span_t room);

#endif
