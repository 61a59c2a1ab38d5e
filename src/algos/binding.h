/* One plan of a v-collective for any counts. In the unbound plan, block i of a side is its byte i.
 * Binding puts a call's own blocks in their places, and gives the steps that would have been built.
 */
#ifndef MV2_ALGOS_BINDING_H
#define MV2_ALGOS_BINDING_H

#include "algos/registry.h"

bool mv2_choice_can_bind(const mv2_choice_t *choice, const mv2_call_t *call, mv2_rank_t ranks);

/* As mv2_choice_build(), for all requests that differ from this one in their lengths and places. */
void mv2_choice_build_unbound(mv2_builder_t *plan, const mv2_choice_t *choice,
                              const mv2_topology_t *topology, mv2_rank_t rank,
                              const mv2_request_t *request);

/* `bound` has as much room as `unbound`, and `call` is that of the request. */
void mv2_plan_bind(mv2_plan_t *bound, const mv2_plan_t *unbound, const mv2_request_t *request,
                   const mv2_call_t *call);

#endif
