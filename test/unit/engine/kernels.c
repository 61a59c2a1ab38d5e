/* The portable kernels' results for single elements are held against the reference. Then a set must
 * repeat those very bits, at any length, alignment and aliasing.
 * Usage: test_kernels [SET], by default the portable one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "kernels_reference.h"

enum {
    EDGE_PAIRS = REFERENCE_EDGE_CASES * REFERENCE_EDGE_CASES,
    COUNT = EDGE_PAIRS + 400,
    EVERY_LENGTH = 140, /* beyond two of the widest vectors of the narrowest type */
    GUARD = 64,
    CAPACITY = COUNT * REFERENCE_MAX_BYTES + 3 * GUARD,
    UNTOUCHED = 0xa5,
    SKIPPED = 77,
};

typedef enum aliasing { APART, INTO_LEFT, INTO_RIGHT, ALIASING_COUNT } aliasing_t;

/* With a divisor, this is a division of `left` in place. */
typedef struct problem {
    mv2_type_t type;
    mv2_operation_t operation;
    uint32_t divisor;
    char left[CAPACITY], right[CAPACITY], answer[CAPACITY];
} problem_t;

static const mv2_kernels_t *portable, *tested;

static void run(const mv2_kernels_t *set, const problem_t *problem, char *target, const char *left,
                const char *right, size_t bytes)
{
    if (problem->divisor != 0) {
        memmove(target, left, bytes);
        set->divide[problem->type](target, bytes, problem->divisor);
    } else {
        set->combine[problem->type][problem->operation](target, left, right, bytes);
    }
}

static void pose(problem_t *problem)
{
    const mv2_type_t type = problem->type;
    const size_t size = reference_bytes(type);

    for (size_t i = 0; i < COUNT; i++) {
        char *left = problem->left + i * size;
        char *right = problem->right + i * size;
        char expected[REFERENCE_MAX_BYTES];

        reference_sample(type, left, i < EDGE_PAIRS ? i / REFERENCE_EDGE_CASES : i);
        reference_sample(type, right, i < EDGE_PAIRS ? i % REFERENCE_EDGE_CASES : i + COUNT);
        if (problem->divisor != 0) {
            memcpy(expected, left, size);
            reference_divide(type, expected, problem->divisor);
        } else {
            reference_combine(type, problem->operation, expected, left, right);
        }
        run(portable, problem, problem->answer + i * size, left, right, size);
        if (!reference_equal(type, problem->answer + i * size, expected)) {
            fail_msg("type %d, operation %d, divisor %u: element %zu is wrong", problem->type,
                     problem->operation, problem->divisor, i);
        }
    }
}

static void check_range(const problem_t *problem, size_t first, size_t count, aliasing_t aliasing,
                        size_t skew)
{
    static _Alignas(GUARD) char buffers[ALIASING_COUNT][CAPACITY],
        expected[ALIASING_COUNT][CAPACITY];
    const size_t from = first * reference_bytes(problem->type);
    const size_t bytes = count * reference_bytes(problem->type);
    const size_t start[] = {GUARD + skew % GUARD, GUARD + 3 * skew % GUARD,
                            GUARD + 6 * skew % GUARD};
    const size_t span = bytes + (size_t)3 * GUARD;

    for (aliasing_t i = 0; i < ALIASING_COUNT; i++) {
        memset(buffers[i], UNTOUCHED, span);
        if (i != APART) {
            memcpy(buffers[i] + start[i], (i == INTO_LEFT ? problem->left : problem->right) + from,
                   bytes);
        }
        memcpy(expected[i], buffers[i], span);
    }
    memcpy(expected[aliasing] + start[aliasing], problem->answer + from, bytes);
    run(tested, problem, buffers[aliasing] + start[aliasing], buffers[INTO_LEFT] + start[INTO_LEFT],
        buffers[INTO_RIGHT] + start[INTO_RIGHT], bytes);
    for (aliasing_t i = 0; i < ALIASING_COUNT; i++) {
        if (memcmp(buffers[i], expected[i], span) != 0) {
            fail_msg("%s, type %d, operation %d, divisor %u: %zu elements from %zu, aliasing %d, "
                     "skew %zu",
                     tested->name, problem->type, problem->operation, problem->divisor, count,
                     first, aliasing, skew);
        }
    }
}

static void check_every_range(problem_t *problem)
{
    pose(problem);
    for (aliasing_t aliasing = 0; aliasing < ALIASING_COUNT; aliasing++) {
        for (size_t count = 0; count <= EVERY_LENGTH; count++) {
            check_range(problem, count, count, aliasing, count / 3);
        }
        for (size_t skew = 0; skew < GUARD; skew++) {
            check_range(problem, skew, COUNT - skew, aliasing, skew);
        }
        for (size_t first = 0; first < EDGE_PAIRS; first++) {
            check_range(problem, first, 1 + first % 3, aliasing, 0);
        }
    }
}

static void combining_matches_the_reference(void **state)
{
    static problem_t problem;
    (void)state;

    for (problem.type = 0; problem.type < MV2_TYPE_COUNT; problem.type++) {
        for (problem.operation = 0; problem.operation < MV2_OPERATION_COUNT; problem.operation++) {
            const bool defined = reference_defines(problem.type, problem.operation);
            assert_true((tested->combine[problem.type][problem.operation] != NULL) == defined);
            if (defined) {
                check_every_range(&problem);
            }
        }
    }
}

static void dividing_matches_the_reference(void **state)
{
    /* Some of these do not fit a narrow type. The last does not fit a signed int. */
    static const uint32_t divisors[] = {1, 3, 7, 49, 300, 70001, UINT32_C(3) << 30};
    static problem_t problem;
    (void)state;

    for (problem.type = 0; problem.type < MV2_TYPE_COUNT; problem.type++) {
        for (size_t i = 0; i < MV2_COUNT_OF(divisors); i++) {
            problem.divisor = divisors[i];
            check_every_range(&problem);
        }
    }
}

static void of_two_nans_the_left_survives(void **state)
{
    const double nans[] = {nan("1"), nan("2")};
    (void)state;

    for (mv2_operation_t operation = MV2_SUM; operation <= MV2_PROD; operation++) {
        for (size_t left = 0; left < 2; left++) {
            double result;
            tested->combine[MV2_DOUBLE][operation](&result, &nans[left], &nans[1 - left],
                                                   sizeof result);
            assert_memory_equal(&result, &nans[left], sizeof result);
        }
    }
}

/* One such product at a time among ordinary ones, at each place of a buffer of several blocks. */
#define CHECK_INFINITE_PRODUCT(type, part)                                             \
    for (size_t at = 0; at < COUNT; at++) {                                            \
        static part left[COUNT][2], right[COUNT][2];                                   \
        for (size_t i = 0; i < COUNT; i++) {                                           \
            left[i][0] = left[i][1] = i == at ? INFINITY : 2;                          \
            right[i][0] = 1;                                                           \
        }                                                                              \
        tested->combine[type][MV2_PROD](left, left, right, sizeof left);               \
        assert_true(left[at][0] == INFINITY && left[at][1] == INFINITY);               \
        assert_true(left[(at + 1) % COUNT][0] == 2 && left[(at + 1) % COUNT][1] == 2); \
    }

static void an_infinite_complex_number_times_one_stays_infinite(void **state)
{
    (void)state;

    CHECK_INFINITE_PRODUCT(MV2_FLOAT_COMPLEX, float)
    CHECK_INFINITE_PRODUCT(MV2_DOUBLE_COMPLEX, double)
    CHECK_INFINITE_PRODUCT(MV2_LONG_DOUBLE_COMPLEX, long double)
}

/* By the processor's word, so that a set which the dispatch forgets is a failure and not a skip. */
static bool processor_lacks(const char *name)
{
#ifdef __x86_64__
    return (strcmp(name, "avx512") == 0 && !__builtin_cpu_supports("avx512bw")) ||
           (strcmp(name, "avx2") == 0 && !__builtin_cpu_supports("avx2"));
#else
    return strcmp(name, "avx512") == 0 || strcmp(name, "avx2") == 0;
#endif
}

static const mv2_kernels_t *set_named(const char *name)
{
    size_t index = 0;
    while (mv2_kernels_at(index) != NULL && strcmp(mv2_kernels_at(index)->name, name) != 0) {
        index++;
    }
    return mv2_kernels_at(index);
}

static void sets_come_widest_first(void **state)
{
    size_t index = 0;
    (void)state;

    if (!processor_lacks("avx512")) {
        assert_string_equal(mv2_kernels_at(index++)->name, "avx512");
    }
    if (!processor_lacks("avx2")) {
        assert_string_equal(mv2_kernels_at(index++)->name, "avx2");
    }
    assert_string_equal(mv2_kernels_at(index++)->name, "portable");
    assert_null(mv2_kernels_at(index));
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "portable";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_come_widest_first),
        cmocka_unit_test(combining_matches_the_reference),
        cmocka_unit_test(dividing_matches_the_reference),
        cmocka_unit_test(of_two_nans_the_left_survives),
        cmocka_unit_test(an_infinite_complex_number_times_one_stays_infinite),
    };

    if (processor_lacks(name)) {
        printf("skipped: this processor cannot run the %s kernels, so they are untested\n", name);
        return SKIPPED;
    }
    portable = set_named("portable");
    tested = set_named(name);
    if (portable == NULL || tested == NULL) {
        fprintf(stderr, "there are no %s kernels\n", tested == NULL ? name : "portable");
        return 1;
    }
    printf("testing the %s kernels\n", name);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
