/* UCC_TL_MV2_TUNE, in UCC's meaning. */
#include <string.h>

#include "base/numbers.h"
#include "select/layer.h"
#include "support.h"

static bool forces(const char *overrides, job_t job)
{
    mv2_tuning_t *tuning = load(NULL, overrides);
    const bool forced = strcmp(decide(tuning, job).decision.file, "UCC_TL_MV2_TUNE") == 0;
    mv2_tuning_free(tuning);
    return forced;
}

#define FORCES(overrides, ...) forces(overrides, JOB(__VA_ARGS__))

static void a_boundary_belongs_to_the_upper_range(void **state)
{
    (void)state;
    mv2_tuning_t *tuning = load(NULL, "allreduce:0-4k:@linear#@RING:4KB-inf:inf:Host:AllReduce");
    assert_choice(tuning, "linear", MV2_ALLREDUCE, .bytes = 4095);
    assert_choice(tuning, "ring", MV2_ALLREDUCE, .bytes = 4096);
    assert_choice(tuning, "ring", MV2_ALLREDUCE, .bytes = MV2_MAX_BYTES);
    assert_null(mv2_tuning_warning(tuning, 0));
    mv2_tuning_free(tuning);
}

static void sizes_are_counted_as_ucc_counts_them(void **state)
{
    (void)state;
    const mv2_collective_t by_all_blocks[] = {MV2_ALLGATHER, MV2_ALLTOALL, MV2_GATHER, MV2_SCATTER};
    for (size_t index = 0; index < MV2_COUNT_OF(by_all_blocks); index++) {
        assert_true(FORCES("64-65:@0", by_all_blocks[index], .bytes = 16));
    }
    assert_true(FORCES("64-65:@0", MV2_BCAST, .bytes = 64));
    assert_true(FORCES("64-65:@0", MV2_ALLGATHERV, .bytes = 64));
    assert_true(FORCES("64-65:@0", MV2_REDUCE_SCATTERV, .bytes = 64));
    assert_true(FORCES("64-65:@0", MV2_REDUCE_SCATTER, .bytes = 256));
    assert_true(FORCES("64-65:@0", MV2_REDUCE_SCATTER, .bytes = 64, .in_place = true));
    assert_true(FORCES("0-1:@0", MV2_ALLTOALLV, .bytes = 64));
}

static void lists_cover_each_of_their_items(void **state)
{
    (void)state;
    const char *overrides = "#bcast,reduce::[2,8-9,64-inf]:0-8,1m-2m:cuda,host:@binomial#";
    assert_true(FORCES(overrides, MV2_BCAST, .ranks = 2));
    assert_true(FORCES(overrides, MV2_REDUCE, .ranks = 9, .bytes = MV2_MIB));
    assert_true(FORCES(overrides, MV2_BCAST, .ranks = 1000));
    assert_false(FORCES(overrides, MV2_BCAST, .ranks = 10));
    assert_false(FORCES(overrides, MV2_BCAST, .ranks = 2, .bytes = 8));
    assert_false(FORCES(overrides, MV2_GATHER, .ranks = 2));
    assert_false(FORCES("reduce_scatter:@basic", MV2_REDUCE_SCATTERV));
    assert_true(FORCES("scan,exscan:@chain", MV2_EXSCAN));
    assert_false(FORCES("scan:@chain", MV2_EXSCAN));
    assert_true(FORCES("neighbor_alltoallw:@1", MV2_NEIGHBOR_ALLTOALLW));
    assert_false(FORCES("bcast:inf#alltoall:0", MV2_BCAST));
    assert_false(FORCES("bcast:CudaManaged:@binomial", MV2_BCAST));
}

#define DECLINES(overrides, ...) declines(overrides, JOB(__VA_ARGS__))

static bool declines(const char *overrides, job_t job)
{
    mv2_tuning_t *tuning = load(NULL, overrides);
    const bool declined = decide(tuning, job).declined;
    mv2_tuning_free(tuning);
    return declined;
}

static void only_a_score_of_0_declines(void **state)
{
    (void)state;
    assert_true(DECLINES("bcast:0", MV2_BCAST));
    assert_true(DECLINES("00:bcast:host:@binomial", MV2_BCAST));
    assert_false(DECLINES("", MV2_BCAST));
    assert_false(DECLINES("bcast:0", MV2_REDUCE));
    assert_false(DECLINES("bcast:10", MV2_BCAST));
    assert_false(DECLINES("bcast:01", MV2_BCAST));
    assert_false(DECLINES("bcast:inf", MV2_BCAST));
    assert_false(DECLINES("bcast:@0", MV2_BCAST));
    assert_false(DECLINES("bcast:cuda:0", MV2_BCAST));
    assert_false(DECLINES("reduce_scatter:0", MV2_REDUCE_SCATTERV));
}

static void a_score_of_0_keeps_to_its_ranges(void **state)
{
    (void)state;
    const char *overrides = "allreduce:8-4k,1m-inf:[2,8-9]:0#alltoall:64-65:0#gatherv:0-1:0";
    assert_true(DECLINES(overrides, MV2_ALLREDUCE, .ranks = 2, .bytes = 8));
    assert_true(DECLINES(overrides, MV2_ALLREDUCE, .ranks = 9, .bytes = MV2_MIB));
    assert_false(DECLINES(overrides, MV2_ALLREDUCE, .ranks = 2, .bytes = 7));
    assert_false(DECLINES(overrides, MV2_ALLREDUCE, .ranks = 2, .bytes = 4096));
    assert_false(DECLINES(overrides, MV2_ALLREDUCE, .ranks = 3, .bytes = 8));
    assert_true(DECLINES(overrides, MV2_ALLTOALL, .bytes = 16));
    assert_false(DECLINES(overrides, MV2_ALLTOALL, .bytes = 64));
    /* Only its root knows its size, and all ranks must decide alike. */
    assert_true(DECLINES(overrides, MV2_GATHERV, .bytes = 64));
    assert_false(DECLINES("gatherv:1-inf:0", MV2_GATHERV, .bytes = 64));
}

static void algorithms_go_by_name_or_number(void **state)
{
    (void)state;
    mv2_tuning_t *tuning = load(NULL, "alltoall:@2#bcast:@pipelined#gather:@two_level_direct");
    assert_choice(tuning, mv2_algorithm_at(MV2_ALLTOALL, 2)->name, MV2_ALLTOALL);
    assert_choice(tuning, "pipelined radix=2 segment=8K intra=shmem", MV2_BCAST);
    assert_contains(decide(tuning, JOB(MV2_GATHER)).choice, "two_level_direct intra=");
    mv2_tuning_free(tuning);
}

static void what_ucc_refuses_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"bcast:1#allreduce:@rng", "UCC_TL_MV2_TUNE:2: allreduce has no algorithm 'rng'; choose"},
        {"bcast:@99", "bcast has no algorithm '99'"},
        {"@ring", "has no algorithm 'ring'"},
        {"alreduce:0", "'alreduce' is no collective; choose from allgather"},
        {"allreduce:ring", "'ring' is no collective"},
        {"bcast:reduce:@0", "more than one list of collectives"},
        {"bcast:@0:@1", "more than one algorithm"},
        {"bcast:@0,reduce:@1", "'@0' cannot be in a list"},
        {"bcast:10,", "'10' cannot be in a list"},
        {"bcast:,:@0", "nothing but commas"},
        {"bcast:host,gpu:@0", "'gpu' is no memory type; choose from host"},
        {"bcast:4k:@0", "bad sizes '4k'"},
        {"bcast:4k-1k:@0", "bad sizes"},
        {"bcast:0..4k:@0", "bad sizes"},
        {"bcast:0-4KiB:@0", "bad sizes"},
        {"bcast:[4-2]:@0", "bad team sizes"},
        {"bcast:[2,4:@0", "bad team sizes"},
        {"bcast:[2],4]:@0", "bad team sizes"},
        {"bcast:[1k]:@0", "bad team sizes"},
        {"bcast:0-8,4-16:@0", "its sizes overlap"},
        {"inf#bcast:0-8:@0", "UCC_TL_MV2_TUNE:2: it overlaps token 1"},
    };
    for (size_t index = 0; index < MV2_COUNT_OF(cases); index++) {
        assert_refused(NULL, cases[index][0], cases[index][1]);
    }
    assert_true(FORCES("bcast:host:[2]:@0#bcast:cuda:0#bcast:host:[4]:@1", MV2_BCAST));
}

static void idle_tokens_get_a_warning(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"bcast:0-4k", "neither an @algorithm nor a score"},
                                    {"bcast:cuda:@0", "host memory only"},
                                    {"gatherv:1k-inf:@0", "no gatherv meets its conditions"}};
    for (size_t index = 0; index < MV2_COUNT_OF(cases); index++) {
        mv2_tuning_t *tuning = load(NULL, cases[index][0]);
        assert_contains(mv2_tuning_warning(tuning, 0), cases[index][1]);
        mv2_tuning_free(tuning);
    }
}

static void long_values_are_refused(void **state)
{
    (void)state;
    char text[MV2_MAX_TUNE_BYTES + 2] = "";
    memset(text, '#', MV2_MAX_TUNE_BYTES + 1);
    assert_refused(NULL, text, "longer than the limit of 4096 bytes");
    for (size_t index = 0; index < MV2_MAX_TUNE_BYTES; index += 2) {
        text[index] = ':';
    }
    assert_refused(NULL, text + 1, "more than 128 tokens");
    assert_refused(NULL, "[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]:0", "write up to 16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_boundary_belongs_to_the_upper_range),
        cmocka_unit_test(sizes_are_counted_as_ucc_counts_them),
        cmocka_unit_test(lists_cover_each_of_their_items),
        cmocka_unit_test(only_a_score_of_0_declines),
        cmocka_unit_test(a_score_of_0_keeps_to_its_ranges),
        cmocka_unit_test(algorithms_go_by_name_or_number),
        cmocka_unit_test(what_ucc_refuses_is_refused),
        cmocka_unit_test(idle_tokens_get_a_warning),
        cmocka_unit_test(long_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
