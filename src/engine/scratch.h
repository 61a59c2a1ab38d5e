/* Private working memory. A few blocks are kept, so that repeated calls allocate nothing. */
#ifndef MV2_ENGINE_SCRATCH_H
#define MV2_ENGINE_SCRATCH_H

#include <stdint.h>

enum { MV2_SPARE_BLOCKS = 32 };

/* Starts out zeroed. */
typedef struct mv2_scratch_pool {
    uint32_t count;
    uint64_t bytes;
    char *spare[MV2_SPARE_BLOCKS];
} mv2_scratch_pool_t;

/* At least `length` bytes that start a cache line, or NULL. */
char *mv2_scratch_take(mv2_scratch_pool_t *pool, uint64_t length);
void mv2_scratch_give(mv2_scratch_pool_t *pool, char *block);
void mv2_scratch_release(mv2_scratch_pool_t *pool);

#endif
