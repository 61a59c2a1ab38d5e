/* From a communicator's Cartesian, graph or distributed graph topology to its team's graph. */
#ifndef MV2_MPI_TOPOLOGY_H
#define MV2_MPI_TOPOLOGY_H

#include <mpi.h>

#include "core/mv2.h"

/* It sends nothing. `blocks` gets how many each side of a neighbourhood call has. */
mv2_status_t mv2_mpi_read_topology(MPI_Comm comm, mv2_team_t *team, mv2_rank_t rank,
                                   uint32_t blocks[2]);

#endif
