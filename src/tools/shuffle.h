#ifndef MV2_TOOLS_SHUFFLE_H
#define MV2_TOOLS_SHUFFLE_H

#include "base/hash.h"

/* The number at `place` in a seeded order of all numbers below `count`, which is at most 2^24. */
static inline uint32_t mv2_shuffled(uint32_t place, uint32_t count, uint64_t seed)
{
    /* Leaps of a prime above the count visit every number once. */
    static const uint64_t primes[] = {16777259, 179424673, 982451653, 2147483629};
    const uint64_t random = mv2_hash(seed, count);
    return (uint32_t)((random / 4 + place * primes[random % 4]) % count);
}

#endif
