#include <math.h>

#include "tools/harness/statistics.h"
#include "tools/harness/workload.h"
#include "unit.h"

TEST(percentiles_are_by_nearest_rank)
{
    const double values[] = {5, 1, 4, 2, 3};
    double *sorted = mv2_sorted(values, 5);
    const double expected[][2] = {{0, 1}, {20, 1}, {21, 2}, {50, 3}, {99, 5}, {100, 5}};
    for (size_t index = 0; index < MV2_COUNT_OF(expected); index++) {
        assert_true(mv2_percentile(sorted, 5, expected[index][0]) == expected[index][1]);
    }
    assert_true(mv2_median(values, 1) == 5 && mv2_mean(values, 5) == 3);
    free(sorted);
}

TEST(a_ratio_ignores_drift_and_a_disturbed_round)
{
    enum { CALLS = 83, BURST = 4 };
    double base[CALLS];
    double times[CALLS];
    for (size_t call = 0; call < CALLS; call++) {
        base[call] = call < 40 ? 2 : 10;
        times[call] = call / BURST == 3 ? 1000 : base[call] / 2;
    }
    const mv2_ratio_t ratio = mv2_compare(times, base, CALLS, BURST);
    assert_true(ratio.value == 0.5 && ratio.noise == 0);
    assert_true(isinf(mv2_compare(times, base, (size_t)4 * BURST, BURST).noise));
}

TEST(noise_shrinks_with_more_rounds)
{
    double base[900];
    double times[900];
    for (size_t call = 0; call < 900; call++) {
        base[call] = 100;
        times[call] = (double)(50 + call * 37 % 101);
    }
    assert_true(mv2_compare(times, base, 9, 1).noise > 0.2);
    assert_true(mv2_compare(times, base, 900, 1).noise < 0.05);
}

TEST(sizes_become_whole_elements_and_come_once)
{
    const mv2_exercise_t model = {
        .type = mv2_datatypes, mv2_operators, .root = 2, .in_place = true};
    const mv2_sizes_t sizes = {1, 100};
    mv2_exercise_t all[MV2_MAX_SIZES];

    assert_int_equal(mv2_exercises_of(model, MV2_REDUCE_SCATTER, sizes, 3, all), 3);
    assert_int_equal(mv2_exercise_bytes(&all[0], 3), 12);
    assert_int_equal(mv2_exercise_bytes(&all[2], 3), 60);
    assert_true(all[0].in_place && all[0].root == 0);
    assert_int_equal(mv2_exercises_of(model, MV2_BCAST, sizes, 3, all), 5);
    assert_true(!all[0].in_place && all[0].root == 2);
    assert_int_equal(mv2_exercises_of(model, MV2_BARRIER, sizes, 3, all), 1);
    assert_int_equal(all[0].block, 0);
    assert_true(mv2_exercises_of(model, MV2_BCAST, (mv2_sizes_t){1, MV2_MAX_SIZE}, 3, all) <=
                MV2_MAX_SIZES);
}

TEST(a_stale_a_swapped_and_a_damaged_result_are_wrong)
{
    enum { BLOCK = 20000 };
    const mv2_exercise_t exercise = {MV2_ALLGATHER, mv2_datatypes, mv2_operators, .block = BLOCK};
    mv2_workload_t *own = mv2_workload_create(&exercise, 0, 2);
    mv2_workload_t *peer = mv2_workload_create(&exercise, 1, 2);

    mv2_workload_rewrite(own);
    mv2_workload_rewrite(peer);
    assert_false(mv2_workload_is_right(own));
    memcpy(mempcpy(own->output, peer->input, BLOCK), own->input, BLOCK);
    assert_false(mv2_workload_is_right(own));
    memcpy(mempcpy(own->output, own->input, BLOCK), peer->input, BLOCK);
    assert_true(mv2_workload_is_right(own));
    own->output[2 * BLOCK - 1] ^= 1;
    assert_false(mv2_workload_is_right(own));
    own->output[2 * BLOCK - 1] ^= 1;
    mv2_workload_rewrite(own);
    assert_false(mv2_workload_is_right(own));
    mv2_workload_destroy(own);
    mv2_workload_destroy(peer);
}

enum { RANKS = 3, COUNT = 1500 };

static void start_job(mv2_collective_t collective, mv2_workload_t *job[RANKS])
{
    const mv2_exercise_t exercise = {collective, mv2_datatypes, mv2_operators,
                                     .block = COUNT * sizeof(float)};
    for (mv2_rank_t rank = 0; rank < RANKS; rank++) {
        job[rank] = mv2_workload_create(&exercise, rank, RANKS);
        mv2_workload_rewrite(job[rank]);
    }
}

static void end_job(mv2_workload_t *job[RANKS])
{
    for (mv2_rank_t rank = 0; rank < RANKS; rank++) {
        mv2_workload_destroy(job[rank]);
    }
}

TEST(only_the_sum_of_its_own_prefix_is_a_right_scan)
{
    for (mv2_rank_t excluded = 0; excluded < 2; excluded++) {
        mv2_workload_t *job[RANKS];
        float sum[COUNT] = {0};
        start_job(excluded ? MV2_EXSCAN : MV2_SCAN, job);
        for (mv2_rank_t last = 0; last < RANKS; last++) {
            for (size_t index = 0; index < COUNT; index++) {
                sum[index] += ((const float *)job[last]->input)[index];
            }
            for (mv2_rank_t rank = excluded; rank < RANKS; rank++) {
                memcpy(job[rank]->output, sum, sizeof sum);
                assert_int_equal(mv2_workload_is_right(job[rank]), rank == last + excluded);
            }
        }
        end_job(job);
    }
}

TEST(each_neighbor_gives_the_block_that_faces_this_rank)
{
    enum { BLOCK = COUNT * sizeof(float), SENT = RANKS * MV2_RING_NEIGHBORS };
    mv2_workload_t *job[RANKS];
    start_job(MV2_NEIGHBOR_ALLTOALL, job);
    for (size_t first = 0; first < SENT; first++) {
        for (size_t second = 0; second < SENT; second++) {
            memcpy(job[0]->output, job[first / 2]->input + first % 2 * BLOCK, BLOCK);
            memcpy(job[0]->output + BLOCK, job[second / 2]->input + second % 2 * BLOCK, BLOCK);
            /* Block 1 of rank 2, and block 0 of rank 1. */
            assert_int_equal(mv2_workload_is_right(job[0]), first == 5 && second == 2);
        }
    }
    end_job(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(a_ratio_ignores_drift_and_a_disturbed_round),
        cmocka_unit_test(noise_shrinks_with_more_rounds),
        cmocka_unit_test(sizes_become_whole_elements_and_come_once),
        cmocka_unit_test(a_stale_a_swapped_and_a_damaged_result_are_wrong),
        cmocka_unit_test(only_the_sum_of_its_own_prefix_is_a_right_scan),
        cmocka_unit_test(each_neighbor_gives_the_block_that_faces_this_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
