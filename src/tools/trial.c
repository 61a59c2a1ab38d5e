#include "tools/trial.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "tools/shuffle.h"

bool mv2_counts_all_blocks(mv2_collective_t collective)
{
    return collective == MV2_ALLGATHERV || collective == MV2_REDUCE_SCATTER ||
           collective == MV2_REDUCE_SCATTERV;
}

static bool is_alltoallv(const mv2_trial_t *trial)
{
    return mv2_lender_of(trial->collective) == MV2_ALLTOALLV;
}

/* These have other extents on each rank: a row to send and a row to receive. */
static bool has_rows_by_rank(const mv2_trial_t *trial)
{
    return trial->graphs != NULL || (is_alltoallv(trial) && trial->spread != MV2_EVEN);
}

static uint64_t block_length(const mv2_trial_t *trial, mv2_rank_t sender, mv2_rank_t receiver)
{
    const uint64_t shares = mv2_counts_all_blocks(trial->collective) ? trial->topology->size : 1;
    const uint64_t count = trial->bytes / trial->element;
    const uint64_t even = count / shares + (sender < count % shares);
    if (trial->spread == MV2_EVEN) {
        return even * trial->element;
    }
    /* In place, what a rank sends to a peer and receives from it share one block. */
    const bool swapped = trial->in_place && sender < receiver;
    const uint64_t random =
        mv2_hash(mv2_hash(trial->seed, swapped ? receiver : sender), swapped ? sender : receiver);
    return random % 4 == 0 || even == 0 ? 0 : (1 + random / 4 % (2 * even)) * trial->element;
}

/* Gives offsets to blocks that have their lengths. */
static void lay_out(const mv2_trial_t *trial, mv2_extent_t *row, uint32_t count, uint64_t seed)
{
    const bool scattered = trial->spread == MV2_SCATTERED;
    int64_t offset = scattered ? -(int64_t)(trial->bytes + trial->element) : 0;
    for (uint32_t place = 0; place < count; place++) {
        mv2_extent_t *block = &row[scattered ? mv2_shuffled(place, count, seed) : place];
        const uint64_t gap = scattered ? mv2_hash(seed, place) % 3 * trial->element : 0;
        block->offset = offset;
        offset += (int64_t)(block->length + gap);
    }
}

static bool add_graphs(mv2_trial_t *trial)
{
    trial->graphs = mv2_graphs_new(trial->topology, &trial->shape);
    trial->row_length = 1;
    for (mv2_rank_t rank = 0; trial->graphs != NULL && rank < trial->topology->size; rank++) {
        const mv2_neighbors_t *own = &trial->graphs[rank].own;
        trial->row_length =
            (uint32_t)mv2_max(trial->row_length, mv2_max(own->out.blocks, own->in.blocks));
    }
    return trial->graphs != NULL;
}

bool mv2_trial_start(mv2_trial_t *trial)
{
    const mv2_rank_t ranks = trial->topology->size;
    trial->row_length = ranks;
    if (mv2_collectives[trial->collective].has_graph && !add_graphs(trial)) {
        return false;
    }
    if (!mv2_collectives[trial->collective].varying) {
        return true;
    }
    const size_t rows = has_rows_by_rank(trial) ? 2 * (size_t)ranks : 1;
    trial->extents = malloc(mv2_max(rows * trial->row_length, 1) * sizeof *trial->extents);
    if (trial->extents == NULL) {
        mv2_trial_release(trial);
    } else if (!has_rows_by_rank(trial)) {
        for (mv2_rank_t rank = 0; rank < ranks; rank++) {
            trial->extents[rank].length = block_length(trial, rank, 0);
        }
        lay_out(trial, trial->extents, ranks, trial->seed);
    }
    return trial->extents != NULL;
}

void mv2_trial_release(mv2_trial_t *trial)
{
    free(trial->extents);
    free(trial->graphs);
    trial->extents = NULL;
    trial->graphs = NULL;
}

/* Rows are written only when asked for: a sample of the ranks then touches little memory. */
static void add_alltoallv_rows(mv2_trial_t *trial, mv2_rank_t rank, mv2_request_t *request)
{
    const mv2_rank_t ranks = trial->topology->size;
    mv2_extent_t *sent = trial->extents;
    mv2_extent_t *received = trial->extents;
    if (has_rows_by_rank(trial)) {
        sent += 2 * (size_t)rank * ranks;
        received = sent + ranks;
        for (mv2_rank_t peer = 0; peer < ranks; peer++) {
            sent[peer].length = block_length(trial, rank, peer);
            received[peer].length = block_length(trial, peer, rank);
        }
        lay_out(trial, sent, ranks, mv2_hash(trial->seed, rank));
        lay_out(trial, received, ranks, mv2_hash(trial->seed, ranks + rank));
    }
    request->src_blocks = trial->in_place ? NULL : sent;
    request->dst_blocks = received;
}

/* `earlier` edges join the same two ranks. Each has a length of its own, but in an allgatherv. */
static uint64_t edge_length(const mv2_trial_t *trial, mv2_rank_t sender, mv2_rank_t receiver,
                            uint32_t earlier)
{
    const bool gathers = trial->collective == MV2_NEIGHBOR_ALLGATHERV;
    return block_length(trial, sender, gathers ? 0 : receiver + earlier * trial->topology->size);
}

/* A block without an edge is not empty, so that a plan can be caught touching it. */
static const mv2_extent_t *edge_row(mv2_trial_t *trial, mv2_rank_t rank, bool outgoing)
{
    const mv2_edges_t *side = outgoing ? &trial->graphs[rank].own.out : &trial->graphs[rank].own.in;
    const size_t number = 2 * (size_t)rank + outgoing;
    mv2_extent_t *row = trial->extents + number * trial->row_length;
    for (uint32_t block = 0; block < side->blocks; block++) {
        row[block].length = trial->bytes;
    }
    for (uint32_t index = 0; index < side->count; index++) {
        const mv2_edge_t edge = side->edges[index];
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < index; other++) {
            earlier += side->edges[other].peer == edge.peer;
        }
        row[edge.block].length =
            edge_length(trial, outgoing ? rank : edge.peer, outgoing ? edge.peer : rank, earlier);
    }
    lay_out(trial, row, side->blocks, mv2_hash(trial->seed, number));
    return row;
}

static void add_edges(mv2_trial_t *trial, mv2_rank_t rank, mv2_request_t *request)
{
    const mv2_graph_t *graph = request->graph = &trial->graphs[rank];
    if (!mv2_collectives[trial->collective].varying) {
        /* In a random graph, a rank without edges does not know the size. */
        const bool knows = trial->shape.seed == 0 || graph->own.out.count + graph->own.in.count > 0;
        request->block = knows ? trial->bytes : 0;
        return;
    }
    request->dst_blocks = edge_row(trial, rank, false);
    if (trial->collective == MV2_NEIGHBOR_ALLGATHERV) {
        request->block = edge_length(trial, rank, 0, 0);
    } else {
        request->src_blocks = edge_row(trial, rank, true);
    }
}

static void request_of(void *context, mv2_rank_t rank, mv2_request_t *request)
{
    mv2_trial_t *trial = context;
    const mv2_collective_traits_t *traits = &mv2_collectives[trial->collective];
    const bool knows_all = !traits->rooted || rank == trial->root;
    const mv2_extent_t *extents = knows_all ? trial->extents : NULL;
    *request = (mv2_request_t){.collective = trial->collective,
                               .root = trial->root,
                               .element = traits->reduces ? trial->element : 1,
                               .in_place = trial->in_place && knows_all,
                               .commutative = trial->commutative && traits->reduces};

    if (traits->has_graph) {
        add_edges(trial, rank, request);
    } else if (is_alltoallv(trial)) {
        add_alltoallv_rows(trial, rank, request);
    } else if (traits->varying) {
        const bool gathers =
            trial->collective == MV2_ALLGATHERV || trial->collective == MV2_GATHERV;
        *(gathers ? &request->dst_blocks : &request->src_blocks) = extents;
        request->block = traits->rooted ? trial->extents[rank].length : 0;
    } else if (traits->sized) {
        const bool shared = mv2_counts_all_blocks(trial->collective);
        request->block = trial->bytes / (shared ? trial->topology->size : 1);
    }
}

mv2_call_t mv2_trial_call(mv2_trial_t *trial, mv2_rank_t rank)
{
    const mv2_group_t team = mv2_team_group(trial->topology, rank);
    mv2_request_t request;
    request_of(trial, rank, &request);
    return mv2_call_from(&request, &team);
}

static void build(void *context, mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call)
{
    const mv2_trial_t *trial = context;
    mv2_choice_build(plan, &trial->choice, trial->topology, rank, call);
}

mv2_conjecture_t mv2_trial_conjecture(mv2_trial_t *trial)
{
    return (mv2_conjecture_t){trial->topology, request_of, build, trial,
                              mv2_choice_is_canonical(&trial->choice, trial->topology)};
}

mv2_plan_t *mv2_trial_plan(mv2_trial_t *trial, mv2_rank_t rank, mv2_error_t *error)
{
    const mv2_call_t call = mv2_trial_call(trial, rank);
    mv2_builder_t builder = {0};
    const char *refusal = NULL;
    build(trial, &builder, rank, &call);
    mv2_plan_t *plan = mv2_builder_finish(&builder, &refusal);
    mv2_builder_release(&builder);
    if (plan == NULL) {
        mv2_fail(error, "rank %u has no plan: %s", rank, refusal);
    }
    return plan;
}
