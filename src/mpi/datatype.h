/* What the shared code needs to know of a buffer, and only the folder of each MPI can tell. */
#ifndef MV2_MPI_DATATYPE_H
#define MV2_MPI_DATATYPE_H

#include <mpi.h>

#include "core/mv2.h"

/* Completes a side that has its buffer and counts. It never fails on this rank alone: any type and
 * any memory can be served. */
void mv2_mpi_describe(mv2_side_t *side, MPI_Datatype type, mv2_rank_t ranks);

#endif
