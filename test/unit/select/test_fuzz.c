/* Seeded mutations of good input, for the sanitizers to watch. */
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "fuzz_target.h"
#include "support.h"

enum { ROUNDS = 3000, CAPACITY = 1024 };

static const char *const seeds[] = {
    "A title\nversion 1\ncollective,ppn,ranks,bytes,algorithm\r\n"
    "bcast * ..64 ..8K pipelined radix=4 segment=8K intra=knomial intra_radix=3 # why\n",
    "allreduce 2.. 4..8 1..1M ring nodes=2 in_place=yes commutative=no\n"
    "allreduce * * * mcast bytes/ranks=..512\nscatter * * 16 mcast\nscatter * * * direct\n",
    "allgather,allgatherv:0-4k,1m-inf:[2,4-8]:host,cuda:@bruck:10#reduce:@1#barrier:0",
};

static size_t random_below(uint64_t *random, size_t limit)
{
    *random = mv2_hash(*random, 0);
    return *random % limit;
}

/* Replaces a few bytes by a piece of a seed, or by noise. */
static size_t mutate(char *text, size_t length, uint64_t *random)
{
    const char *donor = seeds[random_below(random, MV2_COUNT_OF(seeds))];
    donor += random_below(random, strlen(donor));
    const size_t added = random_below(random, mv2_min(strlen(donor), 12) + 1);
    const size_t start = random_below(random, length + 1);
    const size_t removed = mv2_min(random_below(random, 4), length - start);

    memmove(text + start + added, text + start + removed, length - start - removed);
    memcpy(text + start, donor, added);
    if (added == 1) {
        text[start] = (char)random_below(random, 256);
    }
    return length + added - removed;
}

static void mutated_input_loads_or_is_refused(void **state)
{
    (void)state;
    uint64_t random = 1;
    unsigned loaded = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        char text[CAPACITY];
        size_t length = (size_t)(stpcpy(text, seeds[round % MV2_COUNT_OF(seeds)]) - text);
        for (size_t count = 1 + random_below(&random, 3); count > 0; count--) {
            length = mutate(text, length, &random);
        }
        loaded += try_input(text, length);
    }
    assert_true(loaded > ROUNDS / 50 && loaded < ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(mutated_input_loads_or_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
