/* Where the blocks of a buffer lie: as numbers for the checks, and as datatypes for MPI. */
#ifndef MV2_BENCH_NODE_SHAPES_H
#define MV2_BENCH_NODE_SHAPES_H

#include <mpi.h>

/* All lengths are in floats. A block is runs of equal length, at equal distances. */
typedef struct {
    int run;
    int pitch; /* from one run of a block to the next */
    int step;  /* from one block to the next */
    int room;  /* what each block adds to the buffer */
    int type_count;
    MPI_Datatype *types; /* committed */
} shape_t;

/* Blocks of `count` floats, with `slack` more to grow into. It has no types. */
shape_t shape_plain(int count, int slack);

/* Runs of four doubles, or of less where those do not divide the block, each followed by a gap as
 * long. Its one type is a block, with the last gap in its extent. */
shape_t shape_vector(int count);

/* A 3-D array of complex numbers in C's order, cut along an axis into a block for each rank.
 * A block is as near to a cube as its size allows. Each has a subarray of the whole as its type. */
shape_t shape_subarrays(int count, int axis, int ranks);

void shape_destroy(shape_t *shape);

/* Where a block has its float of that index. */
static inline int shape_place(const shape_t *shape, int index)
{
    return index / shape->run * shape->pitch + index % shape->run;
}

#endif
