/* 64-bit digests, for telling honest values apart. They do not resist an adversary. */
#ifndef MV2_BASE_HASH_H
#define MV2_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Extends a digest by one value. The constants are those of the SplitMix64 generator. */
static inline uint64_t mv2_hash(uint64_t digest, uint64_t value)
{
    uint64_t mixed = (digest + 1) * UINT64_C(0x9e3779b97f4a7c15) + value;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

static inline uint64_t mv2_hash_text(uint64_t digest, const char *text)
{
    for (; *text != '\0'; text++) {
        digest = mv2_hash(digest, (unsigned char)*text);
    }
    return mv2_hash(digest, 0);
}

#endif
