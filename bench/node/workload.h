/* One cell of the table as MPI calls on floats, with their inputs and the right results. */
#ifndef MV2_BENCH_NODE_WORKLOAD_H
#define MV2_BENCH_NODE_WORKLOAD_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    WORKLOAD_MAX_RANKS = 256,
    WORKLOAD_MAX_CALLS = 4096 /* after so many, alltoallv_new's counts would repeat */
};

typedef enum {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLV_SAME,
    ALLTOALLV_NEW,
    DUP_ALLREDUCE_FREE,
    PENDING, /* an MPI_Iallreduce for each float, and then one wait for all */
    ROWS
} row_t;

typedef struct {
    const char *cell;
    row_t row;
    MPI_Comm comm;
    int rank, ranks;
    int count;  /* floats in a block */
    int stride; /* floats from one block to the next */
    unsigned fills, calls;
    float *memory, *in, *out;
    MPI_Request *requests;
    int send_counts[WORKLOAD_MAX_RANKS], recv_counts[WORKLOAD_MAX_RANKS];
    int displacements[WORKLOAD_MAX_RANKS];
} workload_t;

/* Ends the job with a message. */
_Noreturn void workload_abort(const char *what, const char *why);

/* `cell` is as in "allreduce:4096", and must outlive the workload. A bad one ends the job. */
void workload_init(workload_t *work, const char *cell, bool unaligned);
void workload_destroy(workload_t *work);

/* Writes new inputs. */
void workload_fill(workload_t *work);

/* One call is these three. Only the second runs the collective that the row is named for. */
void workload_enter(workload_t *work);
void workload_call(workload_t *work);
void workload_leave(workload_t *work);

/* Reads the whole result of the last call, and ends the job if it is wrong. */
void workload_check(const workload_t *work);

#endif
