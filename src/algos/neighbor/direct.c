/* The neighbourhood collectives that send each block straight along its edge. */
#include "algos/neighbor/edges.h"
#include "algos/patterns/extents.h"
#include "base/numbers.h"

enum { EDGES_PER_BATCH = 4 };

void mv2_copy_loops(mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call)
{
    const mv2_edges_t *out = &call->graph->own.out, *in = &call->graph->own.in;
    for (uint32_t from = 0, to = 0; from < out->count && to < in->count;) {
        if (out->edges[from].peer != rank) {
            from++;
        } else if (in->edges[to].peer != rank) {
            to++;
        } else {
            mv2_copy(plan, mv2_dst_block(call, in->edges[to++].block),
                     mv2_outgoing(call, out->edges[from++].block));
        }
    }
}

static void neighbor_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *team = &stage->group;
    const mv2_edges_t *out = &call->graph->own.out, *in = &call->graph->own.in;
    for (uint32_t index = 0; index < out->count; index++) {
        const mv2_edge_t edge = out->edges[index];
        if (edge.peer != team->rank) {
            mv2_send(plan, team, edge.peer, mv2_outgoing(call, edge.block));
        }
    }
    for (uint32_t index = 0; index < in->count; index++) {
        const mv2_edge_t edge = in->edges[index];
        if (edge.peer != team->rank) {
            mv2_recv(plan, team, edge.peer, mv2_dst_block(call, edge.block));
        }
    }
    mv2_copy_loops(plan, team->rank, call);
}

/* Both ends give an edge the same turn: by how far round the team it leads, and then by how many
 * like it come before. A rank has at most one send and one receive in a turn. */
typedef struct {
    uint64_t turn;
    mv2_edge_t edge;
} timed_edge_t;

typedef struct {
    timed_edge_t *edges;
    uint32_t count, started;
} timetable_t;

static int compare_turns(const void *left, const void *right)
{
    const timed_edge_t *a = left, *b = right;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

/* Without the edges to the rank itself. Release its edges. */
static timetable_t timetable_of(mv2_builder_t *plan, const mv2_group_t *team,
                                const mv2_edges_t *side, bool outgoing)
{
    timetable_t table = {mv2_new_array(plan, side->count + 1, sizeof *table.edges), 0, 0};
    if (table.edges == NULL) {
        return table;
    }
    for (uint32_t index = 0; index < side->count; index++) {
        const mv2_edge_t edge = side->edges[index];
        const uint64_t ahead = (edge.peer + team->size - team->rank) % team->size;
        if (ahead > 0) {
            const uint64_t hops = outgoing ? ahead : team->size - ahead;
            table.edges[table.count++] = (timed_edge_t){hops << 32 | index, edge};
        }
    }
    qsort(table.edges, table.count, sizeof *table.edges, compare_turns);
    for (uint32_t index = 0; index < table.count; index++) {
        timed_edge_t *timed = &table.edges[index];
        const bool repeats = index > 0 && timed[-1].edge.peer == timed->edge.peer;
        timed->turn = repeats ? timed[-1].turn + 1 : timed->turn >> 32 << 32;
    }
    return table;
}

static uint64_t turn_after_batch(const timetable_t *table)
{
    return table->count - table->started > EDGES_PER_BATCH
               ? table->edges[table->started + EDGES_PER_BATCH].turn
               : UINT64_MAX;
}

/* NULL if the next edge's turn is not before `end`. */
static const mv2_edge_t *start_before(timetable_t *table, uint64_t end)
{
    const bool is_due = table->started < table->count && table->edges[table->started].turn < end;
    return is_due ? &table->edges[table->started++].edge : NULL;
}

/* Every rank takes its turns in order and never splits one. So both ends have started the edges of
 * the earliest turn that is unfinished anywhere, however their batches differ. */
static void neighbor_batched(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *team = &stage->group;
    timetable_t out = timetable_of(plan, team, &call->graph->own.out, true);
    timetable_t in = timetable_of(plan, team, &call->graph->own.in, false);
    uint64_t end = 0;
    while (end != UINT64_MAX) {
        mv2_wait(plan);
        end = mv2_min(turn_after_batch(&out), turn_after_batch(&in));
        for (const mv2_edge_t *edge; (edge = start_before(&out, end)) != NULL;) {
            mv2_send(plan, team, edge->peer, mv2_outgoing(call, edge->block));
        }
        for (const mv2_edge_t *edge; (edge = start_before(&in, end)) != NULL;) {
            mv2_recv(plan, team, edge->peer, mv2_dst_block(call, edge->block));
        }
    }
    mv2_copy_loops(plan, team->rank, call);
    free(out.edges);
    free(in.edges);
}

const mv2_algorithm_t mv2_neighbor_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT,
    .whole_blocks = true,
    .summary = "send and receive on all edges at once",
    .cost = "alpha + e n beta",
    .build = neighbor_linear,
};

const mv2_algorithm_t mv2_neighbor_batched_row = {
    .name = "batched",
    .roles = MV2_ROLE_FLAT,
    .whole_blocks = true,
    .summary = "up to four sends and four receives at a time",
    .cost = "e (alpha / 4 + n beta)",
    .build = neighbor_batched,
};
