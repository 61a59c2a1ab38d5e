/* A non-blocking call's request. It lies in its task's room, and goes with the task. */
#ifndef MV2_MPI_OPEN_MPI_REQUEST_H
#define MV2_MPI_OPEN_MPI_REQUEST_H

#include "mpi/open_mpi/communicator.h"

typedef struct mv2_pending_call {
    mv2_ompi_request_t super;
    mv2_task_t *task;
    mv2_communicator_t *communicator;
} mv2_pending_call_t;

/* It sets `request` unless the call has failed or is declined. */
mv2_status_t mv2_request_start(mv2_communicator_t *communicator, const mv2_arguments_t *arguments,
                               MPI_Request *request);

/* The front end's `on_end`. */
void mv2_request_complete(mv2_task_t *task, mv2_status_t status);

#endif
