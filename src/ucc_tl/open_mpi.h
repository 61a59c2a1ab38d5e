/* The id of a team that Open MPI creates.
 *
 * The id that Open MPI hands to UCC is a local index, which differs between ranks after
 * MPI_Comm_create_from_group. But its rank map carries the communicator, and libmpi exports a
 * function that names a communicator alike on all ranks. */
#ifndef MV2_UCC_TL_OPEN_MPI_H
#define MV2_UCC_TL_OPEN_MPI_H

#include "ucc_tl/abi.h"
#include "ucc_tl/pairing.h"

/* Starts out zeroed. */
typedef struct mv2_open_mpi {
    bool looked_up;
    char *(*name_communicator)(const void *communicator);
} mv2_open_mpi_t;

/* If libmpi lacks that function, this is UCC's id. */
mv2_team_id_t mv2_open_mpi_team_id(mv2_open_mpi_t *library,
                                   const struct mv2_abi_base_team_params *params);

#endif
