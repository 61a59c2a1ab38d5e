/* Gathers and scatters in two levels. Any placement will do: the blocks travel in node order. */
#include "algos/algorithms.h"
#include "algos/node_order.h"

static mv2_span_t node_blocks(const mv2_levels_t *levels, const mv2_blocks_t *all, mv2_rank_t node)
{
    return mv2_block_run(all, levels->topology->node_start[node],
                         mv2_node_size(levels->topology, node));
}

static mv2_span_t first_block(mv2_span_t blocks, mv2_span_t like)
{
    return mv2_part(blocks, 0, like.length);
}

/* Where one rank keeps blocks on their way to or from the root. */
typedef struct {
    mv2_rank_t hub;   /* the root's leader */
    mv2_blocks_t all; /* at the root and the hub, in node order */
    mv2_span_t node;  /* at a leader: its node's */
} depot_t;

static depot_t find_depot(mv2_builder_t *plan, const mv2_levels_t *levels, mv2_rank_t root,
                          const mv2_blocks_t *at_root, mv2_span_t own)
{
    const mv2_rank_t rank = levels->team.rank;
    const mv2_rank_t node_size = levels->node.group.size;
    depot_t depot = {.hub = mv2_leader_of(levels, root), .node = own};

    if (rank == root) {
        depot.all.first = first_block(mv2_node_order_room(plan, levels->topology, at_root), own);
    } else if (rank == depot.hub) {
        depot.all.first = first_block(mv2_scratch(plan, levels->team.size * own.length), own);
    }
    if (rank == depot.hub) {
        depot.node = node_blocks(levels, &depot.all, levels->leaders.group.rank);
    } else if (mv2_is_leader(levels) && node_size > 1) {
        depot.node = mv2_scratch(plan, node_size * own.length);
    }
    return depot;
}

/* Moves each node's blocks straight between its leader and the hub, whatever the nodes' sizes. */
static void link_leaders(mv2_builder_t *plan, const mv2_levels_t *levels, const depot_t *depot,
                         mv2_send_or_recv_t *at_hub, mv2_send_or_recv_t *at_leader)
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
    const mv2_span_t all = mv2_block_run(&depot.all, 0, levels->team.size);
    const mv2_call_t in_node = mv2_subcall(call, 0, own, first_block(depot.node, own));

    mv2_run_stage(plan, &levels->node, &in_node);
    if (!mv2_has_equal_nodes(levels->topology)) {
        link_leaders(plan, levels, &depot, mv2_recv, mv2_send);
    } else if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders = mv2_subcall(call, levels->topology->node_of[call->root],
                                                     depot.node, first_block(all, depot.node));
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    mv2_hand_over(plan, levels, depot.hub, call->root, all);
    if (levels->team.rank == call->root) {
        mv2_wait(plan);
        mv2_unpack_by_node(plan, levels->topology, &call->dst, all);
    }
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

    if (levels->team.rank == call->root) {
        mv2_pack_by_node(plan, topology, &call->src, all);
    }
    mv2_hand_over(plan, levels, call->root, depot.hub, all);
    mv2_wait(plan);
    if (!mv2_has_equal_nodes(levels->topology)) {
        link_leaders(plan, levels, &depot, mv2_send, mv2_recv);
    } else if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders = mv2_subcall(call, topology->node_of[call->root],
                                                     first_block(all, depot.node), depot.node);
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    if (call->in_place && !(mv2_is_leader(levels) && topology->blocked)) {
        own = mv2_scratch(plan, own.length); /* The root gets its block back, but may not write. */
    }
    const mv2_call_t in_node = mv2_subcall(call, 0, first_block(depot.node, own), own);
    mv2_run_stage(plan, &levels->node, &in_node);
}
