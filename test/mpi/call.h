/* One checked collective call. Its data follows from a seed, so that each rank works out its
 * result without talking to another. Any fault ends the job, and so does a wrong server. */
#ifndef MV2_TEST_MPI_CALL_H
#define MV2_TEST_MPI_CALL_H

#include "mpi/collective.h"
#include "mpi/values.h"

typedef struct {
    /* Set by the test, alike on all ranks. */
    collective_t collective;
    MPI_Comm comm;
    const type_t *type;
    op_t op;
    int count; /* of a block; of the largest, where they vary */
    int root;
    int grain; /* if not 0, it divides every block's count */
    bool in_place, nonblocking;
    bool respelled;  /* Each buffer has a random datatype of the same signature. */
    bool on_devices; /* Each buffer may be in the memory of device.h. */
    uint64_t seed;

    /* Set by call_start. */
    int rank, ranks;
    buffer_t source, result;
    arguments_t arguments;
    MPI_Request request;
    bool served; /* by mv2; else the call is empty, or has one rank */
} call_t;

/* The bridge passes on no reduce-scatter in place. */
bool is_served_in_place(collective_t collective);

/* A call must stay where it is from start to finish. */
void call_start(call_t *call);

/* Waits, then checks the result, the source, the gaps and the guards. */
void call_finish(call_t *call);

static inline void call_run(call_t call)
{
    call_start(&call);
    call_finish(&call);
}

#endif
