/* From MPI's predefined types and operations to mv2's kernels. */
#ifndef MV2_MPI_REDUCTIONS_H
#define MV2_MPI_REDUCTIONS_H

#include <mpi.h>

#include "core/mv2.h"

/* Once MPI has its datatypes, and before any call. */
void mv2_mpi_learn_reductions(void);

/* Sets the type and operation of `arguments` and returns NULL, or returns why there is no kernel.
 * MPI wants both handles to be the same on all ranks, so all get the same answer. */
const char *mv2_mpi_find_reduction(MPI_Datatype type, MPI_Op op, mv2_arguments_t *arguments);

#endif
