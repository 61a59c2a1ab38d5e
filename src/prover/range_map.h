/* A value for every 64-bit address, stored only where it changes. Work near the last is O(1). */
#ifndef MV2_PROVER_RANGE_MAP_H
#define MV2_PROVER_RANGE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct mv2_range {
    uint64_t start, length;
} mv2_range_t;

typedef struct mv2_boundary {
    uint64_t start, value;
} mv2_boundary_t;

/* Starts out zeroed, with 0 everywhere. The spare room lies where the last change was made. */
typedef struct mv2_range_map {
    mv2_boundary_t *items;
    size_t count, capacity;
    size_t gap;       /* the boundaries before the spare room */
    size_t last_read; /* where the next search begins */
} mv2_range_map_t;

typedef struct mv2_map_run {
    uint64_t length, value;
} mv2_map_run_t;

/* The value at the start of `range`, and how far into the range it holds. */
mv2_map_run_t mv2_map_run(mv2_range_map_t *map, mv2_range_t range);

/* The greatest value in `range`. */
uint64_t mv2_map_max(mv2_range_map_t *map, mv2_range_t range);

bool mv2_map_set(mv2_range_map_t *map, mv2_range_t range, uint64_t value);
void mv2_map_clear(mv2_range_map_t *map);
void mv2_map_release(mv2_range_map_t *map);

static inline void mv2_range_skip(mv2_range_t *range, uint64_t length)
{
    range->start += length;
    range->length -= length;
}

static inline bool mv2_ranges_overlap(mv2_range_t a, mv2_range_t b)
{
    return a.start < b.start + b.length && b.start < a.start + a.length;
}

#endif
