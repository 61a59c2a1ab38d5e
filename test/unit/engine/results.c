/* The engine gets the right bytes out of the plans of scans and neighbourhood calls. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "job.h"

enum { CALLS = 24 };

static const uint64_t sizes[] = {4, 48, 700, 8196, 70004};

static char *bytes_of(const job_t *job, mv2_rank_t rank, mv2_span_t span)
{
    return job->ranks[rank].run.buffers[span.buffer] + span.offset;
}

static void prepare(job_t *job, mv2_trial_t *trial)
{
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        job_prepare(job, rank, trial, false);
    }
}

static void check_scan(job_t *job, mv2_trial_t *trial)
{
    const mv2_call_t call = mv2_trial_call(trial, 0);
    const size_t count = trial->bytes / sizeof(uint32_t);
    uint32_t *sums = calloc((JOB_RANKS + 1) * count, sizeof *sums); /* of 0, 1, 2... ranks */
    prepare(job, trial);
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        uint32_t *sum =
            memcpy(sums + (rank + 1) * count, bytes_of(job, rank, mv2_src(&call)), trial->bytes);
        for (size_t index = 0; index < count; index++) {
            sum[index] += sums[rank * count + index];
        }
    }
    /* An exscan leaves rank 0 what it had. */
    memcpy(sums, bytes_of(job, 0, mv2_dst(&call)), trial->bytes);
    job_run(job);
    for (mv2_rank_t rank = 0; rank < JOB_RANKS; rank++) {
        const size_t ranks = rank + (trial->collective == MV2_SCAN);
        assert_memory_equal(bytes_of(job, rank, mv2_dst(&call)), sums + ranks * count,
                            trial->bytes);
    }
    free(sums);
}

static void check_edges_between(const job_t *job, mv2_trial_t *trial, mv2_rank_t sender,
                                mv2_rank_t receiver)
{
    const mv2_call_t from = mv2_trial_call(trial, sender), to = mv2_trial_call(trial, receiver);
    const bool gathers = trial->collective <= MV2_NEIGHBOR_ALLGATHERV;
    const mv2_edges_t *out = &from.graph->own.out;
    const mv2_edge_t *arriving = to.graph->own.in.edges;
    for (uint32_t index = 0; index < out->count; index++) {
        if (out->edges[index].peer == receiver) {
            while (arriving->peer != sender) {
                arriving++;
            }
            const mv2_span_t sent = mv2_src_block(&from, gathers ? 0 : out->edges[index].block);
            const mv2_span_t target = mv2_dst_block(&to, arriving++->block);
            assert_memory_equal(bytes_of(job, receiver, target), bytes_of(job, sender, sent),
                                sent.length);
        }
    }
}

static void check_neighbors(job_t *job, mv2_trial_t *trial)
{
    prepare(job, trial);
    job_run(job);
    for (mv2_rank_t pair = 0; pair < JOB_RANKS * JOB_RANKS; pair++) {
        check_edges_between(job, trial, pair / JOB_RANKS, pair % JOB_RANKS);
    }
}

static void random_calls(void **state)
{
    job_t *job = *state;
    for (mv2_collective_t collective = MV2_SCAN; collective < MV2_COLLECTIVE_COUNT; collective++) {
        const bool has_graph = mv2_collectives[collective].has_graph;
        for (unsigned call = 0; collective != MV2_ALLTOALLW && call < CALLS; call++) {
            mv2_trial_t trial =
                job_draw_trial(job, collective, NULL, sizes[call % MV2_COUNT_OF(sizes)]);
            if (has_graph) {
                job_draw_graph(job, &trial);
            }
            (has_graph ? check_neighbors : check_scan)(job, &trial);
            job_end_call(job);
            mv2_trial_release(&trial);
        }
    }
}

int main(void)
{
    static job_shape_t node = {.ppn = JOB_RANKS, .copies = true},
                       nodes = {.ppn = 2, .rendezvous_from = "4096"};
    const struct CMUnitTest tests[] = {
        {"in_one_node", random_calls, job_open, job_close, &node},
        {"in_three_nodes", random_calls, job_open, job_close, &nodes},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
