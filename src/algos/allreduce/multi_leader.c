#include "algos/hierarchy/rails.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/circulant.h"
#include "base/numbers.h"

static void spread_cells(mv2_builder_t *plan, const mv2_grid_t *grid)
{
    if (grid->on_rail) {
        mv2_circulant_allgather(plan, &grid->rail, grid->radix, &grid->cells);
    }
    mv2_circulant_allgather(plan, &grid->node, grid->radix, &grid->stripes);
}

static void allreduce_multi_leader(mv2_builder_t *plan, const mv2_stage_t *stage,
                                   const mv2_call_t *call)
{
    mv2_grid_t grid = mv2_grid_of(plan, stage);
    mv2_grid_cut_vector(&grid, mv2_dst(call), call->element);
    mv2_reduce_cells(plan, &grid, mv2_src(call));
    spread_cells(plan, &grid);
    mv2_grid_release(&grid);
}

const mv2_algorithm_t mv2_allreduce_multi_leader_row = {
    .name = "multi_leader",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_COMMUTATIVE,
    .substitute = "recursive_doubling",
    .radix = 4,
    .segment = 512 * MV2_KIB,
    .summary =
        "reduce-scatter in each node and along the rails, and back, on four segments at a time",
    .cost = "s log_k p alpha / 2 + 2 n beta (p-1)/p",
    .build = allreduce_multi_leader,
};
