/* Puts mv2 into communicators' tables of collectives. */
#ifndef MV2_MPI_OPEN_MPI_MODULE_H
#define MV2_MPI_OPEN_MPI_MODULE_H

#include "core/mv2.h"
#include "mpi/open_mpi/abi.h"

/* NULL if there is nothing to serve or count on this communicator. */
mv2_ompi_module_t *mv2_module_create(mv2_context_t *context, MPI_Comm comm, uint64_t min_team_size);

/* Destroys the teams of the communicators that Open MPI has not freed. */
void mv2_modules_end(void);

/* How many calls mv2 has served on it, but for those that move nothing. See docs/testing.md. */
__attribute__((visibility("default"))) uint64_t mv2_calls_served(MPI_Comm comm);

#endif
