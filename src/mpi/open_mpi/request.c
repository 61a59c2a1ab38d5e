#include "mpi/open_mpi/request.h"

/* Open MPI must never find it unreferenced, even if a thread that has completed it drops its
 * reference only after the room has been used again. */
enum { MANY_REFERENCES = INT32_MAX / 2 };

static int free_request(mv2_ompi_request_t **handle)
{
    mv2_pending_call_t *pending = (mv2_pending_call_t *)*handle;
    MPI_Comm comm = pending->super.comm;

    /* MPI forbids freeing a collective's request before it is complete. */
    if (__atomic_load_n(&pending->super.completion, __ATOMIC_ACQUIRE) != MV2_OMPI_COMPLETE) {
        return MPI_ERR_REQUEST;
    }
    if (pending->super.fortran_index != MPI_UNDEFINED) {
        opal_pointer_array_set_item(&ompi_request_f_to_c_table, pending->super.fortran_index, NULL);
    }
    mv2_task_free(pending->task);
    mv2_ompi_release(comm);
    *handle = (mv2_ompi_request_t *)MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

static int refuse_to_cancel(mv2_ompi_request_t *request, int complete)
{
    (void)request, (void)complete;
    return MPI_ERR_REQUEST;
}

mv2_status_t mv2_request_start(mv2_communicator_t *communicator, const mv2_arguments_t *arguments,
                               MPI_Request *request)
{
    mv2_task_t *task;
    mv2_status_t status = mv2_task_create(communicator->team, arguments, &task);
    if (status != MV2_OK) {
        *request = (MPI_Request)&ompi_request_empty;
        return status;
    }
    /* Another thread may complete it as soon as it has started. */
    mv2_pending_call_t *pending = mv2_task_room(task);
    *pending = (mv2_pending_call_t){
        .super = {.super = {&ompi_coll_base_nbc_request_t_class, MANY_REFERENCES},
                  .type = MV2_OMPI_COLLECTIVE_REQUEST,
                  .status = {.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG},
                  .state = MV2_OMPI_REQUEST_ACTIVE,
                  .fortran_index = MPI_UNDEFINED,
                  .free = free_request,
                  .cancel = refuse_to_cancel,
                  .comm = communicator->comm},
        .task = task,
        .communicator = communicator,
    };
    status = mv2_task_start(task, MV2_IN_BACKGROUND);
    if (status == MV2_OK) {
        mv2_task_free(task);
        *request = (MPI_Request)&ompi_request_empty;
        return MV2_OK;
    }
    /* The program may free the communicator before the request. */
    mv2_ompi_retain(communicator->comm);
    *request = (MPI_Request)pending;
    if (status != MV2_IN_PROGRESS) {
        mv2_request_complete(task, status);
    }
    return MV2_OK;
}

void mv2_request_complete(mv2_task_t *task, mv2_status_t status)
{
    mv2_pending_call_t *pending = mv2_task_room(task);
    if (status != MV2_OK) {
        pending->super.status.MPI_ERROR = mv2_communicator_fail(pending->communicator, status);
    }
    ompi_grequest_complete(&pending->super);
}
