#include "mpi/sum.h"

#include "mpi/check.h"
#include "mpi/witness.h"

#include <stdio.h>

void sum_ranks(MPI_Comm comm, const char *name)
{
    int rank, size, sum;

    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const int own = 1 << rank;
    witness_begin_on(comm);
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, comm);
    printf("%s: %s\n", name, witness_end());
    fflush(stdout);
    if (sum != (1 << size) - 1) {
        fail("the sum over %s is %d", name, sum);
    }
}
