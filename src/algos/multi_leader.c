/* Reductions in which all ranks of a node share its work and its link. Any placement will do.
 *
 * Rank j of every node forms rail j, for as many rails as the smallest node has ranks. The data is
 * cut into a stripe for each rail. Circulant stages spread or reduce the stripes inside the nodes,
 * and each rail deals with its own stripe between them. So the network carries no more than it
 * would between single leaders. */
#include <stdlib.h>

#include "algos/algorithms.h"
#include "algos/circulant.h"
#include "algos/extents.h"
#include "algos/forest.h"
#include "algos/runs.h"

typedef struct {
    const mv2_topology_t *topology;
    uint32_t radix;
    mv2_group_t node, rail;
    bool on_rail;
    mv2_parts_t stripes; /* by rank of the node; empty for those on no rail */
    mv2_parts_t cells;   /* this rail's stripe, by node */
} grid_t;

/* Release the result. */
static grid_t grid_of(mv2_builder_t *plan, const mv2_stage_t *stage)
{
    const mv2_topology_t *topology = stage->topology;
    grid_t grid = {.topology = topology,
                   .radix = stage->radix,
                   .node = mv2_node_group(topology, stage->group.rank),
                   .rail = mv2_leader_group(topology, stage->group.rank)};
    grid.on_rail = grid.node.rank < topology->min_ppn;

    mv2_rank_t *members = mv2_new_array(plan, topology->nodes, sizeof *members);
    for (mv2_rank_t node = 0; grid.on_rail && members != NULL && node < topology->nodes; node++) {
        members[node] = mv2_rank_at(topology, node, grid.node.rank);
    }
    grid.rail.members = members;
    return grid;
}

static void release(const grid_t *grid)
{
    free((void *)grid->rail.members);
    free((void *)grid->stripes.extents);
    free((void *)grid->cells.extents);
}

static mv2_span_t own_stripe(const grid_t *grid)
{
    return mv2_parts_run(&grid->stripes, grid->node.rank, 1);
}

static mv2_span_t own_cell(const grid_t *grid)
{
    return mv2_parts_run(&grid->cells, grid->rail.rank, 1);
}

static void cut_vector(grid_t *grid, mv2_span_t vector, uint64_t element)
{
    grid->stripes = mv2_parts_split(vector, grid->topology->min_ppn, element);
    grid->cells = mv2_parts_split(own_stripe(grid), grid->rail.size, element);
}

/* The team's blocks are cut between blocks, so each lies in one cell. */
static mv2_rank_run_t blocks_of_rail(const mv2_topology_t *topology, mv2_rank_t rail)
{
    const mv2_rank_run_t all = {0, topology->size};
    return rail < topology->min_ppn ? mv2_share(all, topology->min_ppn, rail) : (mv2_rank_run_t){0};
}

static mv2_rank_run_t blocks_of_cell(const grid_t *grid)
{
    return mv2_share(blocks_of_rail(grid->topology, grid->node.rank), grid->rail.size,
                     grid->rail.rank);
}

/* The rank whose cell has the block of `owner`. */
static mv2_rank_t holder_for(const mv2_topology_t *topology, mv2_rank_t owner)
{
    const mv2_rank_t rail =
        mv2_share_of((mv2_rank_run_t){0, topology->size}, topology->min_ppn, owner);
    return mv2_rank_at(topology,
                       mv2_share_of(blocks_of_rail(topology, rail), topology->nodes, owner), rail);
}

/* A run of `blocks` in `shares` parts, and then empty ones up to `count`. */
static mv2_parts_t share_blocks(mv2_builder_t *plan, const mv2_parts_t *blocks, mv2_rank_run_t run,
                                mv2_rank_t shares, mv2_rank_t count)
{
    mv2_extent_t *extents = mv2_new_extents(plan, count);
    for (mv2_rank_t index = 0; extents != NULL && index < run.count; index++) {
        const mv2_rank_t block = run.first + index;
        extents[mv2_share_of(run, shares, block)].length +=
            blocks->extents != NULL ? blocks->extents[block].length : blocks->share;
    }
    return (mv2_parts_t){.whole = mv2_parts_run(blocks, run.first, run.count), .extents = extents};
}

static void cut_blocks(mv2_builder_t *plan, grid_t *grid, const mv2_parts_t *blocks)
{
    const mv2_topology_t *topology = grid->topology;
    grid->stripes = share_blocks(plan, blocks, (mv2_rank_run_t){0, topology->size},
                                 topology->min_ppn, grid->node.size);
    grid->cells = share_blocks(plan, blocks, blocks_of_rail(topology, grid->node.rank),
                               topology->nodes, topology->nodes);
}

/* Returns where the node's sum of this rank's stripe is. */
static mv2_span_t reduce_stripes(mv2_builder_t *plan, const grid_t *grid, mv2_span_t input)
{
    if (grid->node.size == 1) {
        return input;
    }
    mv2_circulant_reduce_scatter(plan, &grid->node, grid->radix, mv2_parts_in(grid->stripes, input),
                                 grid->stripes.whole, own_stripe(grid));
    return own_stripe(grid);
}

static void reduce_cells(mv2_builder_t *plan, const grid_t *grid, mv2_span_t input)
{
    const mv2_span_t stripe = reduce_stripes(plan, grid, input);
    if (grid->on_rail) {
        mv2_circulant_reduce_scatter(plan, &grid->rail, grid->radix,
                                     mv2_parts_in(grid->cells, stripe), grid->cells.whole,
                                     own_cell(grid));
    }
}

static void spread_cells(mv2_builder_t *plan, const grid_t *grid)
{
    if (grid->on_rail) {
        mv2_circulant_allgather(plan, &grid->rail, grid->radix, &grid->cells);
    }
    mv2_circulant_allgather(plan, &grid->node, grid->radix, &grid->stripes);
}

void mv2_allreduce_multi_leader(mv2_builder_t *plan, const mv2_stage_t *stage,
                                const mv2_call_t *call)
{
    grid_t grid = grid_of(plan, stage);
    cut_vector(&grid, mv2_dst(call), call->element);
    reduce_cells(plan, &grid, mv2_src(call));
    spread_cells(plan, &grid);
    release(&grid);
}

void mv2_reduce_scatter_multi_leader(mv2_builder_t *plan, const mv2_stage_t *stage,
                                     const mv2_call_t *call)
{
    const mv2_parts_t input = mv2_parts_packed(&call->src, stage->group.size);
    const mv2_parts_t work = mv2_parts_in(input, mv2_room_for_input(plan, call, input.whole));
    grid_t grid = grid_of(plan, stage);
    cut_blocks(plan, &grid, &work);
    reduce_cells(plan, &grid, input.whole);
    /* One more message for each rank is cheaper than putting all blocks into the order of the rails
     * first. */
    mv2_deliver_blocks(plan, &stage->group, &work, blocks_of_cell(&grid),
                       holder_for(grid.topology, stage->group.rank), mv2_dst(call));
    release(&grid);
}

/* Rails, and the lanes of a pipeline, take different trees, so all nodes receive about as much.
 * Returns where this rank's subtree has its sum. */
static mv2_span_t reduce_up_forest(mv2_builder_t *plan, const grid_t *grid, mv2_rank_t root_node,
                                   mv2_span_t partial)
{
    const mv2_seats_t seats = mv2_seats_from(&grid->rail, root_node);
    const mv2_branch_t branch =
        mv2_forest_branch(&seats, grid->radix, grid->node.rank + plan->lane);

    for (mv2_rank_t index = branch.child_count; index-- > 0;) { /* the shallowest first */
        mv2_recv_reduce(plan, &grid->rail, branch.children[index], own_stripe(grid), partial,
                        MV2_OWN_FIRST);
        mv2_wait(plan);
        partial = own_stripe(grid);
    }
    if (branch.has_parent) {
        mv2_send(plan, &grid->rail, branch.parent, partial);
    }
    return partial;
}

static void gather_stripes(mv2_builder_t *plan, const grid_t *grid, mv2_rank_t root, mv2_span_t own)
{
    if (grid->node.rank != root) {
        mv2_send(plan, &grid->node, root, own);
        return;
    }
    for (mv2_rank_t rail = 0; rail < grid->topology->min_ppn; rail++) {
        if (rail != root) {
            mv2_recv(plan, &grid->node, rail, mv2_parts_run(&grid->stripes, rail, 1));
        }
    }
    mv2_copy(plan, own_stripe(grid), own);
}

void mv2_reduce_multi_leader(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_rank_t root_node = stage->topology->node_of[call->root];
    const bool is_root = stage->group.rank == call->root;
    grid_t grid = grid_of(plan, stage);
    cut_vector(&grid, is_root ? mv2_dst(call) : mv2_scratch(plan, mv2_src(call).length),
               call->element);

    mv2_span_t stripe = reduce_stripes(plan, &grid, mv2_src(call));
    if (grid.on_rail) {
        stripe = reduce_up_forest(plan, &grid, root_node, stripe);
    }
    if (grid.rail.rank == root_node) {
        gather_stripes(plan, &grid, stage->topology->local_rank[call->root], stripe);
    }
    release(&grid);
}
