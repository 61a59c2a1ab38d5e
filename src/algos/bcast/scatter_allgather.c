/* For long messages: the root scatters parts, and the members allgather them. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/doubling.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/ring.h"
#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"

static void bcast_scatter_ring_allgather(mv2_builder_t *plan, const mv2_stage_t *stage,
                                         const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_fed_by(&stage->group, call->root);
    const mv2_parts_t parts = mv2_tree_scatter_evenly(plan, &vranks, mv2_src(call));
    mv2_ring_allgather(plan, &vranks, &parts);
}

const mv2_algorithm_t mv2_bcast_scatter_ring_allgather_row = {
    .name = "scatter_ring_allgather",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "a binomial scatter, then a ring allgather",
    .cost = "(log p + p-1) alpha + 2 n beta (p-1)/p",
    .build = bcast_scatter_ring_allgather,
};

static void bcast_scatter_doubling_allgather(mv2_builder_t *plan, const mv2_stage_t *stage,
                                             const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_fed_by(&stage->group, call->root);
    const mv2_parts_t parts = mv2_tree_scatter_evenly(plan, &vranks, mv2_src(call));
    mv2_doubling_allgather(plan, &vranks, &parts, mv2_parts_at(&parts, vranks.own));
}

const mv2_algorithm_t mv2_bcast_scatter_doubling_allgather_row = {
    .name = "scatter_doubling_allgather",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "a binomial scatter, then an allgather by doubling",
    .cost = "2 log p alpha + 2 n beta (p-1)/p",
    .build = bcast_scatter_doubling_allgather,
};
