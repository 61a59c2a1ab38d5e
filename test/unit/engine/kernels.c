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

#include "base/hash.h"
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
        const bool defined = reference_defines(problem.type, MV2_SUM);
        assert_true((tested->divide[problem.type] != NULL) == defined);
        for (size_t i = 0; defined && i < MV2_COUNT_OF(divisors); i++) {
            problem.divisor = divisors[i];
            check_every_range(&problem);
        }
    }
}

static void every_half_is_rounded_right(void **state)
{
    /* The least subnormal, 0.5, a little more than 1, and 16, which is half the widest step. */
    static const uint16_t others[] = {0x0001, 0x3800, 0x3c01, 0x4c00};
    static uint16_t left[UINT16_MAX + 1], right[UINT16_MAX + 1], result[UINT16_MAX + 1];
    (void)state;

    for (size_t i = 0; i < MV2_COUNT_OF(left); i++) {
        left[i] = (uint16_t)i;
        right[i] = others[mv2_hash(0, i) % MV2_COUNT_OF(others)];
    }
    tested->combine[MV2_HALF][MV2_MAX](result, left, left, sizeof left);
    assert_memory_equal(result, left, sizeof left);
    for (mv2_operation_t operation = MV2_SUM; operation <= MV2_PROD; operation++) {
        tested->combine[MV2_HALF][operation](result, left, right, sizeof left);
        for (size_t i = 0; i < MV2_COUNT_OF(left); i++) {
            uint16_t expected;
            reference_combine(MV2_HALF, operation, &expected, &left[i], &right[i]);
            assert_true(reference_equal(MV2_HALF, &result[i], &expected));
        }
    }
}

/* The target, left and right have a layout as the bits of `padded` say. */
static void check_padded(const problem_t *problem, const mv2_layout_t *layout, unsigned padded,
                         aliasing_t aliasing)
{
    enum { FIRST = 3 };
    static char buffers[ALIASING_COUNT][CAPACITY], expected[CAPACITY];
    const size_t from = FIRST * reference_bytes(problem->type);
    const size_t bytes = (COUNT - FIRST) * reference_bytes(problem->type);
    mv2_place_t places[ALIASING_COUNT];

    memset(buffers, UNTOUCHED, sizeof buffers);
    memset(expected, UNTOUCHED, sizeof expected);
    for (aliasing_t i = 0; i < ALIASING_COUNT; i++) {
        const char *operand = i == INTO_LEFT ? problem->left : problem->right;
        places[i] = (mv2_place_t){buffers[i], (int64_t)from, padded >> i & 1 ? layout : NULL};
        mv2_place_copy(places[i], mv2_place_at(operand + from), i == APART ? 0 : bytes);
    }
    mv2_place_copy((mv2_place_t){expected, (int64_t)from, places[aliasing].layout},
                   mv2_place_at(problem->answer + from), bytes);
    tested->combine_padded[problem->type][problem->operation](&places[aliasing], &places[INTO_LEFT],
                                                              &places[INTO_RIGHT], bytes);
    assert_memory_equal(buffers[aliasing], expected, sizeof expected);
}

static void pairs_with_gaps_match_packed_ones(void **state)
{
    static const mv2_type_t types[] = {MV2_INT16_INT, MV2_INT64_INT, MV2_DOUBLE_INT,
                                       MV2_LONG_DOUBLE_INT};
    static problem_t problem;
    (void)state;

    for (size_t i = 0; i < 2 * MV2_COUNT_OF(types); i++) {
        problem.type = types[i / 2];
        problem.operation = i % 2 ? MV2_MAXLOC : MV2_MINLOC;
        const uint64_t value = reference_bytes(problem.type) - sizeof(int);
        const int64_t index = (int64_t)mv2_max(value, sizeof(int));
        mv2_layout_t *layout = mv2_layout_append(
            mv2_layout_append(mv2_layout_create(2 * index), 0, value), index, sizeof(int));
        pose(&problem);
        for (unsigned turn = 0; turn < 8 * ALIASING_COUNT; turn++) {
            check_padded(&problem, layout, turn % 8, (aliasing_t)(turn / 8));
        }
        mv2_layout_free(layout);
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
        cmocka_unit_test(every_half_is_rounded_right),
        cmocka_unit_test(pairs_with_gaps_match_packed_ones),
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
