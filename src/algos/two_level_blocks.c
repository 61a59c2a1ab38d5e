/* Gathers and scatters in two levels. Each node's ranks are consecutive, so its blocks are too. */
#include "algos/algorithms.h"

static mv2_span_t node_blocks(const mv2_levels_t *levels, const mv2_blocks_t *all, mv2_rank_t node)
{
    return mv2_block_run(all, levels->topology->node_start[node],
                         mv2_node_size(levels->topology, node));
}

static mv2_span_t first_block(mv2_span_t blocks, mv2_span_t like)
{
    return mv2_part(blocks, 0, like.length);
}

/* The nodes are equal. */
void mv2_allgather_two_level(mv2_builder_t *plan, const mv2_levels_t *levels,
                             const mv2_call_t *call)
{
    const mv2_span_t own_node = node_blocks(levels, &call->dst, levels->leaders.group.rank);
    const mv2_span_t all = mv2_block_run(&call->dst, 0, levels->team.size);

    const mv2_call_t gather =
        mv2_subcall(call, 0, mv2_src(call), first_block(own_node, mv2_src(call)));
    mv2_run_stage(plan, &levels->node, &gather);
    if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders = mv2_subcall(call, 0, own_node, first_block(all, own_node));
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    const mv2_call_t bcast = mv2_subcall(call, 0, all, all);
    mv2_bcast_shmem(plan, &levels->node, &bcast);
}

/* Where one rank keeps blocks on their way to or from the root. */
typedef struct {
    mv2_rank_t hub;   /* the root's leader */
    mv2_blocks_t all; /* at the root and the hub */
    mv2_span_t node;  /* at a leader: its node's */
} depot_t;

static depot_t find_depot(mv2_builder_t *plan, const mv2_levels_t *levels, mv2_rank_t root,
                          const mv2_blocks_t *at_root, mv2_span_t own)
{
    const mv2_rank_t rank = levels->team.rank;
    const mv2_rank_t node_size = levels->node.group.size;
    depot_t depot = {.hub = mv2_leader_of(levels, root), .all = *at_root, .node = own};

    if (rank == depot.hub && rank != root) {
        depot.all.first = first_block(mv2_scratch(plan, levels->team.size * own.length), own);
    }
    if (rank == depot.hub) {
        depot.node = node_blocks(levels, &depot.all, levels->leaders.group.rank);
    } else if (mv2_is_leader(levels) && node_size > 1) {
        depot.node = mv2_scratch(plan, node_size * own.length);
    }
    return depot;
}

typedef void transfer_t(mv2_builder_t *plan, const mv2_group_t *group, mv2_rank_t peer,
                        mv2_span_t data);

/* Moves each node's blocks straight between its leader and the hub, whatever the nodes' sizes. */
static void link_leaders(mv2_builder_t *plan, const mv2_levels_t *levels, const depot_t *depot,
                         transfer_t *at_hub, transfer_t *at_leader)
{
    const mv2_group_t *leaders = &levels->leaders.group;
    if (levels->team.rank == depot->hub) {
        for (mv2_rank_t hops = 1; hops < leaders->size; hops++) {
            const mv2_rank_t node = mv2_rank_ahead(leaders, hops);
            at_hub(plan, leaders, node, node_blocks(levels, &depot->all, node));
        }
    } else if (mv2_is_leader(levels)) {
        at_leader(plan, &levels->team, depot->hub, depot->node);
    }
    mv2_wait(plan);
}

void mv2_gather_two_level(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    if (levels->topology->nodes == 1) {
        mv2_run_stage(plan, &levels->node, call);
        return;
    }
    const mv2_span_t own = mv2_src(call);
    const depot_t depot = find_depot(plan, levels, call->root, &call->dst, own);
    const mv2_call_t in_node = mv2_subcall(call, 0, own, first_block(depot.node, own));

    mv2_run_stage(plan, &levels->node, &in_node);
    link_leaders(plan, levels, &depot, mv2_recv, mv2_send);
    mv2_hand_over(plan, levels, depot.hub, call->root,
                  mv2_block_run(&depot.all, 0, levels->team.size));
}

void mv2_scatter_two_level(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    const mv2_topology_t *topology = levels->topology;
    if (topology->nodes == 1) {
        mv2_scatter_direct(plan, &levels->node, call);
        return;
    }
    mv2_span_t own = mv2_dst(call);
    const depot_t depot = find_depot(plan, levels, call->root, &call->src, own);
    const mv2_span_t all = mv2_block_run(&depot.all, 0, levels->team.size);

    mv2_hand_over(plan, levels, call->root, depot.hub, all);
    mv2_wait(plan);
    if (topology->min_ppn != topology->max_ppn) {
        link_leaders(plan, levels, &depot, mv2_send, mv2_recv);
    } else if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders = mv2_subcall(call, topology->node_of[call->root],
                                                     first_block(all, depot.node), depot.node);
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    if (call->in_place && !mv2_is_leader(levels)) {
        own = mv2_scratch(plan, own.length); /* The root gets its block back, but may not write. */
    }
    const mv2_call_t in_node = mv2_subcall(call, 0, first_block(depot.node, own), own);
    mv2_run_stage(plan, &levels->node, &in_node);
}
