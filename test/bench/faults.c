/* Linked into the benchmark's timer, these make a library with a fault in each kind of row. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static int own_rank(void)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* On one rank, a vector's first gap is written. */
int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const int status = PMPI_Bcast(buffer, count, type, root, comm);
    if (type != MPI_FLOAT && own_rank() == 1) {
        ((double *)buffer)[4] = 0;
    }
    return status;
}

/* Each rank gets the subarray that was meant for rank 0. */
int MPI_Alltoallw(const void *in, const int in_counts[], const int in_offsets[],
                  const MPI_Datatype in_types[], void *out, const int out_counts[],
                  const int out_offsets[], const MPI_Datatype out_types[], MPI_Comm comm)
{
    const MPI_Datatype first_twice[] = {in_types[0], in_types[0]};
    return PMPI_Alltoallw(in, in_counts, in_offsets, first_twice, out, out_counts, out_offsets,
                          out_types, comm);
}

/* A rank's own input is summed too. */
int MPI_Exscan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Scan(in, out, count, type, op, comm);
}

/* A tie goes to the higher rank. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    const int status = PMPI_Allreduce(in, out, count, type, op, comm);
    typedef struct {
        double value;
        int index;
    } pair_t;
    for (int i = 0; op == MPI_MAXLOC && own_rank() == 1 && i < count; i++) {
        pair_t *result = (pair_t *)out + i;
        result->index = ((const pair_t *)in)[i].value == result->value ? 1 : 0;
    }
    return status;
}

/* The two messages between a ring's two ranks are matched in the order of their blocks. */
int MPI_Neighbor_alltoall(const void *in, int in_count, MPI_Datatype in_type, void *out,
                          int out_count, MPI_Datatype out_type, MPI_Comm comm)
{
    const int other = 1 - own_rank();
    return PMPI_Sendrecv(in, 2 * in_count, in_type, other, 0, out, 2 * out_count, out_type, other,
                         0, comm, MPI_STATUS_IGNORE);
}

/* Only the first start moves data. */
int MPI_Start(MPI_Request *request)
{
    static int starts;
    return starts++ == 0 ? PMPI_Start(request) : MPI_SUCCESS;
}

/* A long call ends the process, and a short one never returns. */
int MPI_Scan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    if (count > 2) {
        _exit(EXIT_FAILURE);
    }
    pause();
    return PMPI_Scan(in, out, count, type, op, comm);
}

/* No fault: the process ends if a call has the counts of an earlier one. */
int MPI_Alltoallv(const void *in, const int in_counts[], const int in_offsets[],
                  MPI_Datatype in_type, void *out, const int out_counts[], const int out_offsets[],
                  MPI_Datatype out_type, MPI_Comm comm)
{
    static char seen[16][16][16];
    if (seen[in_counts[0] % 16][in_counts[1] % 16][out_counts[1 - own_rank()] % 16]++ > 0) {
        _exit(EXIT_FAILURE);
    }
    return PMPI_Alltoallv(in, in_counts, in_offsets, in_type, out, out_counts, out_offsets,
                          out_type, comm);
}
