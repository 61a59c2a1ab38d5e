/* Which way of copying a receiver asks for, given the times of its trials. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "transport/shm/copy_trial.h"

enum { LENGTH = 8192 };

static uint8_t after_trial(mv2_copy_trial_t *trial, uint64_t plain, uint64_t fetched,
                           uint64_t streamed)
{
    mv2_copy_trial_add(trial, MV2_COPY_PLAIN, LENGTH, plain);
    mv2_copy_trial_add(trial, MV2_COPY_FETCHED, LENGTH, fetched);
    mv2_copy_trial_add(trial, MV2_COPY_STREAMED, LENGTH, streamed);
    mv2_copy_trial_add(trial, MV2_COPY_STREAMED | MV2_COPY_FETCHED, LENGTH, streamed);
    return trial->best;
}

static void a_way_must_win_twice_in_a_row(void **state)
{
    (void)state;
    mv2_copy_trial_t trial = {0};
    assert_int_equal(after_trial(&trial, 900, 900, 500), MV2_COPY_PLAIN);
    assert_int_equal(after_trial(&trial, 900, 500, 900), MV2_COPY_PLAIN);
    assert_int_equal(after_trial(&trial, 900, 900, 500), MV2_COPY_PLAIN);
    assert_int_equal(after_trial(&trial, 900, 900, 500), MV2_COPY_STREAMED);
    assert_int_equal(after_trial(&trial, 200, 200, 500), MV2_COPY_STREAMED);
    assert_int_equal(after_trial(&trial, 200, 200, 500), MV2_COPY_PLAIN);
}

static void a_narrow_win_does_not_count(void **state)
{
    (void)state;
    mv2_copy_trial_t trial = {0};
    after_trial(&trial, 1000, 950, 900);
    assert_int_equal(after_trial(&trial, 1000, 950, 900), MV2_COPY_PLAIN);
}

static void unequal_pieces_are_not_compared(void **state)
{
    (void)state;
    mv2_copy_trial_t trial = {0};
    for (int turn = 0; turn < 3; turn++) {
        mv2_copy_trial_add(&trial, MV2_COPY_PLAIN, LENGTH, 900);
        mv2_copy_trial_add(&trial, MV2_COPY_FETCHED, LENGTH / 2, 450);
        mv2_copy_trial_add(&trial, MV2_COPY_STREAMED, LENGTH, 100);
        mv2_copy_trial_add(&trial, MV2_COPY_STREAMED | MV2_COPY_FETCHED, LENGTH, 100);
    }
    assert_int_equal(trial.best, MV2_COPY_PLAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_way_must_win_twice_in_a_row),
        cmocka_unit_test(a_narrow_win_does_not_count),
        cmocka_unit_test(unequal_pieces_are_not_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
