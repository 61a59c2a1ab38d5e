#include "mpi/open_mpi/job.h"

#include "base/log.h"
#include "base/numbers.h"
#include "mpi/open_mpi/exchange.h"
#include "mpi/open_mpi/host_progress.h"
#include "mpi/open_mpi/request.h"

/* Serving peers may take a system call, which Open MPI's own messages should seldom wait for. */
enum { SLOW_POLLS_PER_SERVICE = 32 };

static mv2_context_t *context;

static int progress(void)
{
    mv2_host_progress_note_round();
    return mv2_progress(context);
}

static int serve_peers(void)
{
    static _Thread_local unsigned polls;
    if (++polls % SLOW_POLLS_PER_SERVICE == 0) {
        mv2_serve_peers(context);
    }
    return 0;
}

/* Only a call that has ended for its peers too can return an error. */
static void on_error(mv2_status_t status)
{
    if (status != MV2_SIZES_DIFFER && status != MV2_CALLS_DIFFER) {
        mv2_end_job();
    }
}

/* MPI_COMM_WORLD has no collectives yet. */
static bool allgather_on_world(void *argument, const void *own, void *all, size_t bytes)
{
    (void)argument;
    return ompi_coll_base_allgather_intra_bruck(own, (int)bytes, MPI_BYTE, all, (int)bytes,
                                                MPI_BYTE, MPI_COMM_WORLD, NULL) == MV2_OMPI_SUCCESS;
}

typedef struct addresses {
    char *all;
    uint64_t stride;
} addresses_t;

static const void *address_of(const void *argument, uint32_t rank)
{
    const addresses_t *addresses = argument;
    return addresses->all + rank * addresses->stride;
}

/* Each rank's value, with this rank's own still to be written behind them. */
static void *room_for_all(const mv2_front_end_t *job, uint64_t bytes)
{
    return mv2_allocate_or_end(job->size + 1, bytes, "start-up");
}

static void gather(const mv2_front_end_t *job, const void *own, void *all, uint64_t bytes)
{
    if (!job->allgather(NULL, own, all, bytes)) {
        mv2_say("start-up failed: the ranks cannot exchange their addresses");
        mv2_end_job();
    }
}

static addresses_t gather_addresses(const mv2_front_end_t *job)
{
    const uint64_t length = mv2_context_address(context, NULL);
    uint64_t *lengths = room_for_all(job, sizeof length);
    addresses_t addresses = {.stride = length};

    gather(job, &length, lengths, sizeof length);
    for (uint32_t rank = 0; rank < job->size; rank++) {
        addresses.stride = mv2_max(addresses.stride, lengths[rank]);
    }
    free(lengths);
    addresses.all = room_for_all(job, addresses.stride);
    char *own = addresses.all + job->size * addresses.stride;
    mv2_context_address(context, own);
    gather(job, own, addresses.all, addresses.stride);
    return addresses;
}

mv2_context_t *mv2_job_connect(const mv2_settings_t *settings, const char *obstacle, uint32_t size,
                               bool has_world)
{
    const mv2_front_end_t job = {
        .rank = opal_process_info.name.rank,
        .size = size,
        .allgather = has_world ? allgather_on_world : mv2_exchange_allgather,
        .expected_peers = size,
        .host_ppn = mv2_exchange_node_size(),
        .threaded = &opal_uses_threads,
        .obstacle = obstacle,
        .is_spawned = getenv("OMPI_PARENT_PORT") != NULL,
        .skips_empty_calls = true,
        .wrong_sizes_take_part = true,
        .task_room = sizeof(mv2_pending_call_t),
        .on_error = on_error,
        .on_wait = mv2_host_progress,
        .on_end = mv2_request_complete,
    };
    context = mv2_context_open(settings, &job);
    const addresses_t addresses = size > 1 ? gather_addresses(&job) : (addresses_t){0};
    const mv2_status_t status =
        mv2_context_connect(context, (mv2_addresses_t){address_of, &addresses});
    free(addresses.all);
    if (status == MV2_DECLINED) {
        mv2_context_close(context);
        return context = NULL;
    }
    opal_progress_register(progress);
    opal_progress_register_lp(serve_peers);
    return context;
}

void mv2_job_close(void)
{
    opal_progress_unregister(progress);
    opal_progress_unregister(serve_peers);
    mv2_context_close(context);
    context = NULL;
}
