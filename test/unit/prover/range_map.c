/* The prover's one data structure, held against a plain array. */
#include <cmocka.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "prover/range_map.h"

enum { SIZE = 300, CHANGES = 20000 };

static mv2_range_t random_range(uint64_t seed)
{
    const uint64_t start = mv2_hash(seed, 0) % SIZE;
    const uint64_t longest = mv2_hash(seed, 1) % 32 == 0 ? SIZE : 4;
    return (mv2_range_t){start, mv2_min(1 + mv2_hash(seed, 2) % longest, SIZE - start)};
}

static void assert_reads_alike(mv2_range_map_t *map, const uint64_t *plain, mv2_range_t range)
{
    uint64_t run_length = 0;
    uint64_t greatest = 0;
    for (uint64_t at = 0; at < range.length; at++) {
        run_length += run_length == at && plain[range.start + at] == plain[range.start];
        greatest = mv2_max(greatest, plain[range.start + at]);
    }
    const mv2_map_run_t run = mv2_map_run(map, range);
    assert_int_equal(run.value, plain[range.start]);
    assert_int_equal(run.length, run_length);
    assert_int_equal(mv2_map_max(map, range), greatest);
}

static void it_agrees_with_an_array_and_stores_only_changes(void **state)
{
    (void)state;
    uint64_t plain[SIZE + 1] = {0};
    mv2_range_map_t map = {0};
    for (uint64_t change = 0; change < CHANGES; change++) {
        const mv2_range_t range = random_range(change);
        const uint64_t value = mv2_hash(change, 3) % 4;
        assert_true(mv2_map_set(&map, range, value));
        size_t boundaries = 0;
        for (uint64_t at = 0; at <= SIZE; at++) {
            plain[at] = at - range.start < range.length ? value : plain[at];
            boundaries += plain[at] != (at > 0 ? plain[at - 1] : 0);
        }
        assert_int_equal(map.count, boundaries);
        assert_reads_alike(&map, plain, random_range(CHANGES + change));
    }
    mv2_map_clear(&map);
    assert_int_equal(mv2_map_max(&map, (mv2_range_t){0, SIZE}), 0);
    mv2_map_release(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_and_stores_only_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
