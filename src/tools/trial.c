#include "tools/trial.h"

#include <stdlib.h>

#include "base/hash.h"
#include "tools/shuffle.h"

bool mv2_counts_all_blocks(mv2_collective_t collective)
{
    return collective == MV2_ALLGATHERV || collective == MV2_REDUCE_SCATTER ||
           collective == MV2_REDUCE_SCATTERV;
}

/* Uneven alltoallv alone has other extents on each rank: a row to send and a row to receive. */
static bool has_rows_by_rank(const mv2_trial_t *trial)
{
    return trial->collective == MV2_ALLTOALLV && trial->spread != MV2_EVEN;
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
static void lay_out(const mv2_trial_t *trial, mv2_extent_t *row, uint64_t seed)
{
    const mv2_rank_t ranks = trial->topology->size;
    const bool scattered = trial->spread == MV2_SCATTERED;
    int64_t offset = scattered ? -(int64_t)(trial->bytes + trial->element) : 0;
    for (mv2_rank_t place = 0; place < ranks; place++) {
        mv2_extent_t *block = &row[scattered ? mv2_shuffled(place, ranks, seed) : place];
        const uint64_t gap = scattered ? mv2_hash(seed, place) % 3 * trial->element : 0;
        block->offset = offset;
        offset += (int64_t)(block->length + gap);
    }
}

bool mv2_trial_start(mv2_trial_t *trial)
{
    const mv2_rank_t ranks = trial->topology->size;
    if (!mv2_collectives[trial->collective].varying) {
        return true;
    }
    const size_t rows = has_rows_by_rank(trial) ? 2 * (size_t)ranks : 1;
    trial->extents = malloc(rows * ranks * sizeof *trial->extents);
    if (trial->extents != NULL && !has_rows_by_rank(trial)) {
        for (mv2_rank_t rank = 0; rank < ranks; rank++) {
            trial->extents[rank].length = block_length(trial, rank, 0);
        }
        lay_out(trial, trial->extents, trial->seed);
    }
    return trial->extents != NULL;
}

void mv2_trial_release(mv2_trial_t *trial)
{
    free(trial->extents);
    trial->extents = NULL;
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
        lay_out(trial, sent, mv2_hash(trial->seed, rank));
        lay_out(trial, received, mv2_hash(trial->seed, ranks + rank));
    }
    request->src_blocks = trial->in_place ? NULL : sent;
    request->dst_blocks = received;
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

    if (trial->collective == MV2_ALLTOALLV) {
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
