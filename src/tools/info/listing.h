/* One rank's plan, step by step, with repeats unrolled and numbered as in the prover's faults. */
#ifndef MV2_TOOLS_INFO_LISTING_H
#define MV2_TOOLS_INFO_LISTING_H

#include "base/json.h"
#include "plan/plan.h"

/* As text, or as one object in an open array. */
void mv2_list_plan(const mv2_plan_t *plan, const mv2_topology_t *topology, mv2_rank_t rank,
                   mv2_json_t *json);

#endif
