/* An alltoall in which all ranks of a node bundle its blocks. Any placement will do.
 *
 * Each rank of a node serves a run of the team's ranks. It collects the blocks that its node has
 * for them, and sends each of them one bundle. So a block crosses the network once, and a rank has
 * a message for each neighbour and for each node, not for each rank. */
#include "algos/algorithms.h"
#include "algos/node_order.h"
#include "algos/parts.h"
#include "algos/runs.h"

enum { TURNS_PER_BATCH = 16 };

typedef struct {
    const mv2_topology_t *topology;
    mv2_group_t team, node;
    mv2_rank_run_t served;
    uint64_t block;
    mv2_span_t rows;     /* from each rank of the node, its blocks for those served */
    mv2_span_t outbox;   /* the bundles of one batch */
    mv2_span_t received; /* in node order */
} depot_t;

static mv2_rank_run_t served_by(const mv2_topology_t *topology, mv2_rank_t node_size,
                                mv2_rank_t place)
{
    return mv2_share((mv2_rank_run_t){0, topology->size}, node_size, place);
}

static mv2_span_t row_of(const depot_t *depot, mv2_rank_t member)
{
    const uint64_t width = depot->served.count * depot->block;
    return mv2_part(depot->rows, member * width, width);
}

static void collect_rows(mv2_builder_t *plan, const depot_t *depot, const mv2_blocks_t *src)
{
    const mv2_group_t *node = &depot->node;
    for (mv2_rank_t hops = 1; hops < node->size; hops++) {
        const mv2_rank_t to = mv2_rank_ahead(node, hops);
        const mv2_rank_t from = mv2_rank_behind(node, hops);
        const mv2_rank_run_t run = served_by(depot->topology, node->size, to);
        mv2_send(plan, node, to, mv2_block_run(src, run.first, run.count));
        mv2_recv(plan, node, from, row_of(depot, from));
        if (hops % TURNS_PER_BATCH == 0) {
            mv2_wait(plan);
        }
    }
    mv2_copy(plan, row_of(depot, node->rank),
             mv2_block_run(src, depot->served.first, depot->served.count));
    mv2_wait(plan);
}

static mv2_span_t bundle_from(const depot_t *depot, mv2_rank_t node)
{
    return mv2_part(depot->received, depot->topology->node_start[node] * depot->block,
                    mv2_node_size(depot->topology, node) * depot->block);
}

/* In turn t, rank r gets its bundle from node (r + t) mod nodes. */
static void send_bundles(mv2_builder_t *plan, const depot_t *depot, mv2_rank_t turn,
                         mv2_span_t *outbox)
{
    const mv2_rank_t nodes = depot->topology->nodes;
    const mv2_rank_t own_node = depot->topology->node_of[depot->team.rank];
    const mv2_span_t first_row = row_of(depot, 0);
    mv2_rank_t column = (own_node + nodes - (depot->served.first + turn) % nodes) % nodes;

    for (; column < depot->served.count; column += nodes) {
        const mv2_rank_t to = depot->served.first + column;
        const bool stays = to == depot->team.rank;
        const mv2_span_t bundle = stays ? bundle_from(depot, own_node)
                                        : mv2_cut_front(outbox, depot->node.size * depot->block);
        const mv2_pieces_t blocks = {mv2_part(first_row, column * depot->block, depot->block),
                                     (int64_t)first_row.length};
        mv2_move_pieces(plan, MV2_PACK, mv2_part(bundle, 0, depot->block), blocks,
                        depot->node.size);
        if (!stays) {
            mv2_send(plan, &depot->team, to, bundle);
        }
    }
}

static void receive_bundle(mv2_builder_t *plan, const depot_t *depot, mv2_rank_t turn)
{
    const mv2_topology_t *topology = depot->topology;
    const mv2_rank_t rank = depot->team.rank;
    const mv2_rank_t node = (rank + turn) % topology->nodes;
    const mv2_rank_t place =
        mv2_share_of((mv2_rank_run_t){0, topology->size}, mv2_node_size(topology, node), rank);
    const mv2_rank_t from = mv2_rank_at(topology, node, place);
    if (from != rank) {
        mv2_recv(plan, &depot->team, from, bundle_from(depot, node));
    }
}

void mv2_alltoall_multi_leader(mv2_builder_t *plan, const mv2_stage_t *stage,
                               const mv2_call_t *call)
{
    const mv2_topology_t *topology = stage->topology;
    depot_t depot = {.topology = topology,
                     .team = stage->group,
                     .node = mv2_node_group(topology, stage->group.rank),
                     .block = mv2_src(call).length};
    depot.served = served_by(topology, depot.node.size, depot.node.rank);
    const uint64_t bundle = depot.node.size * depot.block;
    const uint64_t per_batch = TURNS_PER_BATCH * mv2_divide_up(depot.served.count, topology->nodes);
    depot.rows = mv2_scratch(plan, depot.served.count * bundle);
    depot.outbox = mv2_scratch(plan, mv2_min(per_batch, depot.served.count) * bundle);
    depot.received = mv2_node_order_room(plan, topology, &call->dst);

    collect_rows(plan, &depot, &call->src);
    for (mv2_rank_t first = 0; first < topology->nodes; first += TURNS_PER_BATCH) {
        const uint64_t end = mv2_min(first + TURNS_PER_BATCH, topology->nodes);
        mv2_span_t outbox = depot.outbox;
        for (mv2_rank_t turn = first; turn < end; turn++) {
            receive_bundle(plan, &depot, turn);
            send_bundles(plan, &depot, turn, &outbox);
        }
        mv2_wait(plan);
    }
    mv2_unpack_by_node(plan, topology, &call->dst, depot.received);
}
