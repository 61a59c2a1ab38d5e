/* With any layouts on any ranks, a call leaves in its streams what it leaves in plain buffers. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "job.h"

enum { CALLS = 135 };

/* MPI_BOTTOM: the same bytes, by their absolute addresses. */
static void move_origin_to_null(rank_t *rank, mv2_buffer_t buffer)
{
    type_map_t *map = &rank->sides[buffer].map;
    mv2_layout_t *layout = mv2_layout_create(map->extent);
    for (int64_t at = 0; at < map->size; at++) {
        layout =
            mv2_layout_append(layout, (intptr_t)rank->run.buffers[buffer] + map->offsets[at], 1);
    }
    mv2_layout_free(map->layout);
    rank->run.layouts[buffer] = map->layout = layout;
    rank->run.buffers[buffer] = NULL;
}

static void compare_with_plain_buffers(job_t *job, mv2_trial_t *trial)
{
    uint64_t expected[JOB_RANKS];
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        job_prepare(job, rank, trial, false);
    }
    job_run(job);
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        expected[rank] = job_digest(job, rank);
    }
    job_end_call(job);

    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        job_prepare(job, rank, trial, true);
        job->ranks[rank].run.cancellable = draw(&job->seed, 8) == 0;
        if (draw(&job->seed, 4) == 0) {
            move_origin_to_null(&job->ranks[rank], draw(&job->seed, 2) ? MV2_SRC : MV2_DST);
        }
    }
    job_run(job);
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        if (job->ranks[rank].run.mismatched || job_digest(job, rank) != expected[rank]) {
            fail_msg("call %" PRIu64 ", %s %s of %" PRIu64 " bytes: rank %u is wrong", job->calls,
                     mv2_collectives[trial->collective].name, trial->choice.algorithm->name,
                     trial->bytes, rank);
        }
    }
    job_end_call(job);
}

static void random_calls(void **state)
{
    static const mv2_collective_t collectives[] = {MV2_ALLGATHER,
                                                   MV2_ALLGATHERV,
                                                   MV2_ALLTOALL,
                                                   MV2_ALLTOALLV,
                                                   MV2_BCAST,
                                                   MV2_BCAST,
                                                   MV2_BCAST,
                                                   MV2_GATHER,
                                                   MV2_GATHERV,
                                                   MV2_SCATTER,
                                                   MV2_SCATTERV,
                                                   MV2_ALLTOALLW,
                                                   MV2_NEIGHBOR_ALLGATHER,
                                                   MV2_NEIGHBOR_ALLTOALL,
                                                   MV2_NEIGHBOR_ALLTOALLV};
    static const uint64_t sizes[] = {1, 8, 48, 49, 700, 5000, 8192, 8193, 20000, 70001};
    job_t *job = *state;

    for (unsigned call = 0; call < CALLS; call++) {
        const mv2_collective_t collective = collectives[call % MV2_COUNT_OF(collectives)];
        uint64_t bytes = sizes[draw(&job->seed, MV2_COUNT_OF(sizes))];
        bytes *= collective == MV2_BCAST && draw(&job->seed, 2) ? 9 : 1;
        const bool puts = collective == MV2_BCAST && job->topology->nodes > 1 && call % 2 == 0;
        mv2_trial_t trial = job_draw_trial(job, collective, puts ? "pipelined_zcpy" : NULL, bytes);
        if (mv2_collectives[collective].has_graph) {
            job_draw_graph(job, &trial);
        }
        compare_with_plain_buffers(job, &trial);
        mv2_trial_release(&trial);
    }
    uint64_t put = 0;
    for (const rank_t *rank = job->ranks; rank < job->ranks + JOB_RANKS; rank++) {
        put += rank->engine.net.counts.put_out;
    }
    assert_int_equal(put > 0, job->topology->nodes > 1);
}

int main(void)
{
    static job_shape_t slots = {.ppn = JOB_RANKS}, copies = {.ppn = JOB_RANKS, .copies = true},
                       nodes = {.ppn = 2, .copies = true},
                       network = {.ppn = 1, .rendezvous_from = "4096"};
    const struct CMUnitTest tests[] = {
        {"through_slots", random_calls, job_open, job_close, &slots},
        {"with_direct_copies", random_calls, job_open, job_close, &copies},
        {"in_three_nodes", random_calls, job_open, job_close, &nodes},
        {"over_ucx_with_rendezvous", random_calls, job_open, job_close, &network},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
