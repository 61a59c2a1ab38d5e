/* mv2's module on one communicator: its team, and the way to Open MPI's own collectives. */
#ifndef MV2_MPI_OPEN_MPI_COMMUNICATOR_H
#define MV2_MPI_OPEN_MPI_COMMUNICATOR_H

#include <stdatomic.h>
#include <ucs/datastruct/list.h>

#include "core/mv2.h"
#include "mpi/open_mpi/abi.h"

typedef struct mv2_communicator {
    mv2_ompi_module_t super;
    mv2_team_t *team; /* NULL if there is an obstacle */
    mv2_rank_t rank, size;
    uint8_t calls;        /* modulo 256 */
    bool counts_declined; /* on one of its ranks, if anybody wants to know */
    uint32_t hidden;      /* a bit for each place in `table` that is the host's for one call */
    atomic_bool has_failed;
    const char *obstacle; /* why none of its calls is served, alike on all ranks */
    mv2_context_t *context;
    MPI_Comm comm;
    mv2_ompi_entry_t *table; /* Open MPI's */
    ucs_list_link_t in_job;
    mv2_ompi_entry_t host[MV2_OMPI_FUNCTIONS]; /* what served it before mv2 did */
} mv2_communicator_t;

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
