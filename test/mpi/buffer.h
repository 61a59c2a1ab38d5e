/* A collective's buffer: blocks amid guard bytes, and a picture of what it must hold afterwards. */
#ifndef MV2_TEST_MPI_BUFFER_H
#define MV2_TEST_MPI_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_RANKS = 8 };

/* Zeroed, it stands for an argument that MPI ignores on this rank. */
typedef struct {
    int blocks;
    int counts[MAX_RANKS], displacements[MAX_RANKS]; /* in elements, from the origin */
    size_t element_size;
    size_t origin, size; /* in bytes */
    char *actual, *expected;
} buffer_t;

/* Lays out the blocks, whose number, counts and element size are set. The address may be odd.
 * If `scattered`, blocks come in any order, with gaps, and on either side of the origin. */
void buffer_make(buffer_t *buffer, bool scattered, uint64_t seed);
void buffer_free(buffer_t *buffer);

/* What MPI is given: NULL if the buffer was not made. */
void *buffer_address(const buffer_t *buffer);

/* Where a block starts, in `actual` and in `expected`. */
size_t buffer_offset(const buffer_t *buffer, int block);

/* If any byte is not as expected, describes the first and returns true. */
bool buffer_differs(const buffer_t *buffer, char *text, size_t capacity);

#endif
