/* For programs that leave it to a script to judge who served them. */
#ifndef MV2_TEST_MPI_SUM_H
#define MV2_TEST_MPI_SUM_H

#include <mpi.h>

/* One checked allreduce. Each rank prints "NAME: SERVER", in the words of witness.h. */
void sum_ranks(MPI_Comm comm, const char *name);

#endif
