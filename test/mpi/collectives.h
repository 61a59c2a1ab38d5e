/* The fourteen MPI collectives that reach UCC: who sends what to whom, and how each is called. */
#ifndef MV2_TEST_MPI_COLLECTIVES_H
#define MV2_TEST_MPI_COLLECTIVES_H

#include "mpi/buffer.h"

#include <mpi.h>

typedef enum {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    COLLECTIVES
} collective_t;

typedef enum {
    FROM_ROOT = 1 << 0, /* Only the root sends. */
    TO_ROOT = 1 << 1,   /* Only the root receives. */
    SPLITS = 1 << 2,    /* A sender has a block for each receiver. */
    COLLECTS = 1 << 3,  /* A receiver has a block for each sender. */
    REDUCES = 1 << 4,
    VARIES = 1 << 5,   /* Blocks differ in size. */
    IN_PLACE = 1 << 6, /* There is an in-place form, and Open MPI hands it to UCC. */
} trait_t;

const char *collective_name(collective_t collective);

/* Whether it has any of the traits. */
bool collective_has(collective_t collective, unsigned traits);

typedef struct {
    void *address;
    int counts[MAX_RANKS], displacements[MAX_RANKS];
} side_t;

typedef struct {
    side_t send, receive;
    MPI_Datatype type;
    MPI_Op op;
    int root;
    MPI_Comm comm;
} arguments_t;

/* Blocks if `request` is NULL. */
void collective_call(collective_t collective, const arguments_t *arguments, MPI_Request *request);

#endif
