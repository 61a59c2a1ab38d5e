/* Functions that count a call and pass it to the host. They are in a communicator's table only if
 * a report or the log is wanted. */
#ifndef MV2_MPI_OPEN_MPI_DECLINED_H
#define MV2_MPI_OPEN_MPI_DECLINED_H

#include "mpi/open_mpi/abi.h"

/* Their module is an mv2_communicator_t. */
extern mv2_ompi_function_fn *const mv2_declining_functions[MV2_OMPI_FUNCTIONS];

#endif
