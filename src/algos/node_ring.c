/* Rings through the ranks in node order. In any placement the data enters and leaves each node
 * once, the hops in and between nodes run at the same time, and all ranks share the work. */
#include "algos/algorithms.h"
#include "algos/extents.h"
#include "algos/ring.h"

static mv2_group_t in_node_order(const mv2_stage_t *stage)
{
    const mv2_topology_t *topology = stage->topology;
    const mv2_rank_t rank = stage->group.rank;
    return (mv2_group_t){topology->node_start[topology->node_of[rank]] + topology->local_rank[rank],
                         topology->size, topology->by_node};
}

/* The team's blocks, numbered as `group` numbers their ranks. Release the result. */
static mv2_blocks_t renumber(mv2_builder_t *plan, const mv2_blocks_t *blocks,
                             const mv2_group_t *group)
{
    mv2_extent_t *extents = mv2_new_extents(plan, group->size);
    for (mv2_rank_t index = 0; extents != NULL && index < group->size; index++) {
        const mv2_span_t block = mv2_block(blocks, mv2_member(group, index));
        extents[index] = (mv2_extent_t){block.offset - blocks->first.offset, block.length};
    }
    return (mv2_blocks_t){blocks->first, extents};
}

void mv2_allgather_node_ring(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    mv2_stage_t ring = *stage;
    mv2_call_t renumbered = *call;
    ring.group = in_node_order(stage);
    renumbered.dst = renumber(plan, &call->dst, &ring.group);
    mv2_allgather_ring(plan, &ring, &renumbered);
    mv2_release_blocks(&renumbered.dst);
}

void mv2_reduce_scatter_node_ring(mv2_builder_t *plan, const mv2_stage_t *stage,
                                  const mv2_call_t *call)
{
    const mv2_group_t group = in_node_order(stage);
    const mv2_seats_t seats = mv2_seats_from(&group, 0);
    const mv2_blocks_t blocks = renumber(plan, &call->src, &group);
    const mv2_parts_t input = {.whole = mv2_block(&blocks, 0), .extents = blocks.extents};
    mv2_ring_reduce_scatter(plan, &seats, &input, call->element, mv2_dst(call));
    mv2_release_blocks(&blocks);
}
