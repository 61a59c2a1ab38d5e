/* A leader collects its node's send buffers, exchanges them with the other leaders as one message
 * each, and hands the result out. Any placement will do. */
#include "algos/gather/direct.h"
#include "algos/hierarchy/node_order.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/extents.h"
#include "algos/patterns/parts.h"
#include "algos/scatter/direct.h"

/* Takes the next `width` bytes of each of the rows, which are `stride` apart, to `packed`. */
static void pack_column(mv2_builder_t *plan, mv2_span_t packed, mv2_span_t *rows, uint64_t width,
                        uint64_t stride)
{
    const mv2_pieces_t column = {mv2_cut_front(rows, width), (int64_t)stride};
    mv2_move_pieces(plan, MV2_PACK, mv2_part(packed, 0, width), column, packed.length / width);
}

/* `rows` has a row for each rank of the node, with a block for each rank of the team in node
 * order: at first those that it sends, and in the end those that it receives. */
static void exchange_rows(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call,
                          mv2_span_t rows)
{
    const mv2_topology_t *topology = levels->topology;
    const uint64_t block = mv2_src(call).length;
    const uint64_t row = topology->size * block;
    const mv2_blocks_t columns = {.first.length = levels->node.group.size * block};
    mv2_span_t incoming = mv2_scratch(plan, rows.length);
    mv2_call_t among_leaders = *call;

    among_leaders.in_place = false;
    among_leaders.src = mv2_cut_by_node(plan, topology, &columns, mv2_scratch(plan, rows.length));
    among_leaders.dst = mv2_cut_by_node(plan, topology, &columns, incoming);
    mv2_span_t unsent = rows;
    for (mv2_rank_t node = 0; node < topology->nodes; node++) {
        pack_column(plan, mv2_src_block(&among_leaders, node), &unsent,
                    mv2_node_size(topology, node) * block, row);
    }
    mv2_run_stage(plan, &levels->leaders, &among_leaders);
    while (rows.length > 0) {
        pack_column(plan, mv2_cut_front(&rows, row), &incoming, block, columns.first.length);
    }
    mv2_release_blocks(&among_leaders.src);
    mv2_release_blocks(&among_leaders.dst);
}

static void alltoall_two_level(mv2_builder_t *plan, const mv2_levels_t *levels,
                               const mv2_call_t *call)
{
    const mv2_span_t sent = mv2_node_order_room(plan, levels->topology, &call->src);
    const mv2_span_t received = mv2_node_order_room(plan, levels->topology, &call->dst);
    const mv2_span_t rows =
        mv2_scratch_pieces(plan, mv2_is_leader(levels) ? levels->node.group.size : 0, sent.length);
    if (plan->error != NULL) {
        return; /* The offsets of so many rows would overflow. */
    }
    const mv2_span_t first_row = mv2_part(rows, 0, sent.length);
    const mv2_call_t gather = mv2_subcall(call, 0, sent, first_row);
    const mv2_call_t scatter = mv2_subcall(call, 0, first_row, received);

    mv2_pack_by_node(plan, levels->topology, &call->src, sent);
    mv2_run_stage(plan, &levels->node, &gather);
    if (mv2_is_leader(levels)) {
        exchange_rows(plan, levels, call, rows);
    }
    mv2_scatter_direct(plan, &levels->node, &scatter);
    mv2_wait(plan);
    mv2_unpack_by_node(plan, levels->topology, &call->dst, received);
}

const mv2_two_level_t mv2_alltoall_two_level_form = {
    .default_intra = "gather_scatter",
    .build_levels = alltoall_two_level,
};

const mv2_algorithm_t mv2_alltoall_gather_scatter_row = {
    .name = "gather_scatter",
    .roles = MV2_ROLE_INTRA,
    .summary = "gather the send buffers at the leader, which scatters the results",
    .cost = "2 alpha + 2 (p-1)(all ranks) n beta",
    .build = mv2_gather_direct,
};
