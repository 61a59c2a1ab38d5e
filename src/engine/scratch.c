#include "engine/scratch.h"

#include <stdlib.h>

#include "base/numbers.h"

/* A line before each block holds its capacity. */
enum { LINE = 64 };

#define SPARE_BYTES (32 * MV2_MIB)

static uint64_t *capacity_of(char *block)
{
    return (uint64_t *)(void *)(block - LINE);
}

static char *remove_spare(mv2_scratch_pool_t *pool, uint32_t index)
{
    char *block = pool->spare[index];
    pool->bytes -= *capacity_of(block);
    for (pool->count--; index < pool->count; index++) {
        pool->spare[index] = pool->spare[index + 1];
    }
    return block;
}

char *mv2_scratch_take(mv2_scratch_pool_t *pool, uint64_t length)
{
    /* The newest first, as it is the likeliest to be in the cache. */
    for (uint32_t index = pool->count; index-- > 0;) {
        const uint64_t capacity = *capacity_of(pool->spare[index]);
        if (capacity >= length && capacity / 4 <= length + LINE) {
            return remove_spare(pool, index);
        }
    }
    const uint64_t capacity = mv2_round_up(length, LINE);
    char *memory = aligned_alloc(LINE, LINE + capacity);
    if (memory == NULL) {
        return NULL;
    }
    *capacity_of(memory + LINE) = capacity;
    return memory + LINE;
}

void mv2_scratch_give(mv2_scratch_pool_t *pool, char *block)
{
    const uint64_t capacity = *capacity_of(block);
    if (capacity > SPARE_BYTES) {
        free(capacity_of(block));
        return;
    }
    while (pool->count == MV2_SPARE_BLOCKS || pool->bytes + capacity > SPARE_BYTES) {
        free(capacity_of(remove_spare(pool, 0)));
    }
    pool->spare[pool->count++] = block;
    pool->bytes += capacity;
}

void mv2_scratch_release(mv2_scratch_pool_t *pool)
{
    while (pool->count > 0) {
        free(capacity_of(remove_spare(pool, pool->count - 1)));
    }
}
