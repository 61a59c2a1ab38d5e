/* The fourteen MPI collectives that mv2 serves: who sends what to whom, and how each is called. */
#ifndef MV2_TEST_MPI_COLLECTIVE_H
#define MV2_TEST_MPI_COLLECTIVE_H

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
    VARIES = 1 << 5, /* Blocks differ in size. */
    IN_PLACE = 1 << 6,
    HIDES_SIZES = 1 << 7, /* Some rank does not know the size of every block. */
} trait_t;

const char *collective_name(collective_t collective);

/* Whether it has any of the traits. */
bool collective_has(collective_t collective, unsigned traits);

typedef struct {
    void *address;
    MPI_Datatype type; /* If it is MPI_DATATYPE_NULL, the arrays are passed as NULL. */
    int counts[MAX_RANKS], displacements[MAX_RANKS];
} side_t;

typedef struct {
    side_t send, receive;
    MPI_Op op;
    int root;
    MPI_Comm comm;
} arguments_t;

/* Blocks if `request` is NULL. Returns what MPI does. */
int collective_call(collective_t collective, const arguments_t *arguments, MPI_Request *request);

#endif
