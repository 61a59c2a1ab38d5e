/* tuning/stampede against the answers of MVAPICH2's selector. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "select/parse.h"
#include "select/words.h"
#include "support.h"

enum { COLLECTIVE, RANKS, PPN, LAYOUT, BYTES, TYPE_SIZE, IN_PLACE, COMMUTATIVE, CALL_COLUMNS };

/* Leaves `*row` at the answer. */
static job_t read_call(char **row)
{
    const char *words[CALL_COLUMNS];
    uint64_t numbers[CALL_COLUMNS];
    for (size_t column = 0; column < CALL_COLUMNS; column++) {
        words[column] = strsep(row, "\t");
        numbers[column] = strtoull(words[column], NULL, 10);
    }
    const bool cyclic = strcmp(words[LAYOUT], "cyclic") == 0;
    return (job_t){.collective = mv2_collective_named(words[COLLECTIVE]),
                   .ranks = (mv2_rank_t)numbers[RANKS],
                   .ppn = (mv2_rank_t)numbers[PPN],
                   .placement = cyclic ? MV2_PLACE_CYCLIC : MV2_PLACE_BLOCK,
                   .bytes = numbers[BYTES],
                   .element = numbers[TYPE_SIZE],
                   .in_place = numbers[IN_PLACE],
                   .non_commutative = !numbers[COMMUTATIVE]};
}

static void write_answer(const outcome_t *outcome, char *text, size_t capacity)
{
    const mv2_choice_t choice = outcome->skipped ? (mv2_choice_t){0} : outcome->decision.choice;
    const uint64_t parameters[] = {choice.radix, choice.intra_radix, choice.segment};

    snprintf(text, capacity, "%s\t%d\t%s", choice.algorithm ? choice.algorithm->name : "none",
             choice.two_level, choice.intra ? choice.intra->name : "-");
    for (size_t index = 0; index < 3; index++) {
        if (parameters[index] == 0) {
            mv2_append(text, capacity, "\t-");
        } else {
            mv2_append(text, capacity, "\t%" PRIu64, parameters[index]);
        }
    }
}

static void every_recorded_decision_is_reproduced(void **state)
{
    char *table = read_source_file("test/unit/select/stampede_decisions.tsv");
    char *rest = strstr(table, "\tfix\n") + strlen("\tfix\n");
    size_t right = 0;

    while (*rest != '\0') {
        char *row = strsep(&rest, "\n");
        const job_t job = read_call(&row);
        const outcome_t outcome = decide(*state, job);
        char answer[128];
        write_answer(&outcome, answer, sizeof answer);
        *strrchr(row, '\t') = '\0';
        if (strcmp(answer, row) == 0) {
            right++;
        } else {
            print_error("%s, %u ranks, %u a node, %" PRIu64 " bytes: line %u gives %s, not %s\n",
                        mv2_collectives[job.collective].name, job.ranks, job.ppn, job.bytes,
                        outcome.decision.line, answer, row);
        }
    }
    assert_int_equal(right, 3077);
    free(table);
}

static void multicast_is_replaced_with_a_reason(void **state)
{
    const job_t jobs[] = {{.collective = MV2_SCATTER, .ranks = 128, .ppn = 16, .bytes = 16},
                          {.collective = MV2_ALLREDUCE, .ranks = 2048, .ppn = 16, .bytes = 4096}};
    const char *const endings[] = {
        "; two_level_direct replaces mcast, which needs hardware multicast",
        "; recursive_doubling replaces mcast, which needs hardware multicast"};

    for (size_t index = 0; index < 2; index++) {
        const outcome_t outcome = decide(*state, jobs[index]);
        char text[256];
        mv2_decision_describe(&outcome.decision, text, sizeof text);
        assert_contains(text, " (tuning/stampede:");
        assert_contains(text, endings[index]);
    }
}

static void large_nodes_keep_the_one_node_limit_of_reduce(void **state)
{
    assert_choice(*state, "knomial radix=4 intra=shmem", MV2_REDUCE, .ranks = 128, .bytes = 2048);
    assert_choice(*state, "binomial intra=knomial intra_radix=4", MV2_REDUCE, .ranks = 128,
                  .bytes = 65536);
    assert_choice(*state, "knomial radix=4", MV2_REDUCE, .ranks = 128, .bytes = 65537);
}

static int load_stampede(void **state)
{
    mv2_error_t error = {0};
    *state = mv2_tuning_load("stampede", "", &error);
    assert_string_equal(error.text, "");
    return 0;
}

static int free_tuning(void **state)
{
    mv2_tuning_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_recorded_decision_is_reproduced),
        cmocka_unit_test(multicast_is_replaced_with_a_reason),
        cmocka_unit_test(large_nodes_keep_the_one_node_limit_of_reduce),
    };
    return cmocka_run_group_tests(tests, load_stampede, free_tuning);
}
