/* mv2's module on one communicator: its team, and the way to Open MPI's own collectives. */
#ifndef MV2_MPI_OPEN_MPI_COMMUNICATOR_H
#define MV2_MPI_OPEN_MPI_COMMUNICATOR_H

#include <stdatomic.h>
#include <ucs/datastruct/list.h>

#include "mpi/arguments.h"
#include "mpi/open_mpi/abi.h"
#include "mpi/open_mpi/host_progress.h"

/* More than Open MPI has components that could serve one communicator. */
enum { MV2_MAX_HOSTS = 12 };

typedef struct mv2_communicator {
    mv2_ompi_module_t super;
    mv2_team_t *team; /* NULL if there is an obstacle */
    mv2_mpi_shape_t shape;
    _Atomic uint8_t calls; /* modulo 256 */
    bool counts_declined;  /* on one of its ranks, if anybody wants to know */
    uint32_t hidden;       /* a bit for each place in `table` that is the host's for one call */
    atomic_bool has_failed;
    const char *obstacle; /* why none of its calls is served, alike on all ranks */
    mv2_context_t *context;
    MPI_Comm comm;
    mv2_ompi_entry_t *table; /* Open MPI's */
    ucs_list_link_t in_job;
    mv2_ompi_module_t *hosts[MV2_MAX_HOSTS]; /* what served it before mv2 did; then NULL */
    uint8_t host_of[MV2_OMPI_FUNCTIONS];     /* which of them, for the places that mv2 takes */
} mv2_communicator_t;

/* Open MPI fills its table from the modules' own, so a module is all that need be kept. */
static inline mv2_ompi_entry_t mv2_host_entry(const mv2_communicator_t *communicator, size_t place)
{
    mv2_ompi_module_t *host = communicator->hosts[communicator->host_of[place]];
    return (mv2_ompi_entry_t){host->functions[place], host};
}

/* A rank that never has to wait must still move the messages that Open MPI has pending. Threads may
 * start persistent calls at once, but a count that is lost does no harm. */
static inline void mv2_communicator_count_call(mv2_communicator_t *communicator)
{
    const uint8_t calls = atomic_load_explicit(&communicator->calls, memory_order_relaxed) + 1;
    atomic_store_explicit(&communicator->calls, calls, memory_order_relaxed);
    if (__builtin_expect(calls == 0, 0)) {
        mv2_host_progress();
    }
}

/* Takes what is now at this place of Open MPI's table to be the host's. */
void mv2_communicator_note_host(mv2_communicator_t *communicator, size_t place);

/* Gives one that has its context and `comm` a team or an obstacle. */
void mv2_communicator_open(mv2_communicator_t *communicator, uint64_t min_team_size);

/* For a call that goes to the host. */
void mv2_communicator_decline(const mv2_communicator_t *communicator, const char *collective,
                              const char *reason);

/* Around a blocking call of the host's, which may make others. Leaving returns `code`. */
void mv2_communicator_enter_host(mv2_communicator_t *communicator);
int mv2_communicator_leave_host(mv2_communicator_t *communicator, int code);

/* Returns MPI's code for a call that has failed. */
int mv2_communicator_fail(mv2_communicator_t *communicator, mv2_status_t status)
    __attribute__((cold));

#endif
