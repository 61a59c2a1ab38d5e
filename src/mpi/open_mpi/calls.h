/* The collectives that mv2 serves, as Open MPI calls them. */
#ifndef MV2_MPI_OPEN_MPI_CALLS_H
#define MV2_MPI_OPEN_MPI_CALLS_H

#include "mpi/open_mpi/abi.h"

/* NULL for the others. Their module is an mv2_communicator_t that has a team. */
extern mv2_ompi_function_fn *const mv2_serving_functions[MV2_OMPI_FUNCTIONS];

/* Before any call. False if libmpi does not tell where its non-blocking bindings lie. */
bool mv2_find_bindings(void);

#endif
