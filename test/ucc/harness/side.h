/* A call's source or destination: blocks amid guard bytes, and an image of what all should hold. */
#ifndef MV2_TEST_UCC_SIDE_H
#define MV2_TEST_UCC_SIDE_H

#include <stdint.h>

#include "job.h"

typedef struct side {
    unsigned blocks;
    uint64_t counts[MAX_RANKS], displacements[MAX_RANKS]; /* in elements */
    size_t element;
    size_t start, bytes; /* of the buffer within the memory, and of the memory */
    uint8_t *actual, *expected;
} side_t;

/* Give `blocks`, `counts` and `element` first. Scattered blocks lie in reverse order, with gaps.
 * The buffer is misaligned by `skew` bytes. */
void side_allocate(side_t *side, bool scattered, size_t skew);
void side_free(const side_t *side);

/* Expects a guard value in every byte. */
void side_clear(const side_t *side);

/* Makes the memory what is expected of it. */
void side_load(const side_t *side);

uint8_t *side_buffer(const side_t *side);
uint64_t side_total(const side_t *side);
uint8_t *side_expected(const side_t *side, unsigned block);

/* Accepts whatever the block holds now. */
void side_excuse(const side_t *side, unsigned block);

/* Ends the job, naming the first byte that is not as expected. */
void side_check(const side_t *side, const char *call, const char *name);

#endif
