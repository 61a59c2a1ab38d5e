#include "mpi/collective.h"

static const struct {
    const char *name;
    unsigned traits;
} collectives[COLLECTIVES] = {
    [BARRIER] = {"barrier", 0},
    [BCAST] = {"bcast", FROM_ROOT},
    [REDUCE] = {"reduce", TO_ROOT | REDUCES | IN_PLACE},
    [ALLREDUCE] = {"allreduce", REDUCES | IN_PLACE},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", SPLITS | REDUCES | IN_PLACE},
    [REDUCE_SCATTER] = {"reduce_scatter", SPLITS | REDUCES | VARIES | IN_PLACE},
    [GATHER] = {"gather", TO_ROOT | COLLECTS | IN_PLACE},
    [GATHERV] = {"gatherv", TO_ROOT | COLLECTS | VARIES | IN_PLACE | HIDES_SIZES},
    [SCATTER] = {"scatter", FROM_ROOT | SPLITS | IN_PLACE},
    [SCATTERV] = {"scatterv", FROM_ROOT | SPLITS | VARIES | IN_PLACE | HIDES_SIZES},
    [ALLGATHER] = {"allgather", COLLECTS | IN_PLACE},
    [ALLGATHERV] = {"allgatherv", COLLECTS | VARIES | IN_PLACE},
    [ALLTOALL] = {"alltoall", SPLITS | COLLECTS | IN_PLACE},
    [ALLTOALLV] = {"alltoallv", SPLITS | COLLECTS | VARIES | IN_PLACE | HIDES_SIZES},
};

const char *collective_name(collective_t collective)
{
    return collectives[collective].name;
}

bool collective_has(collective_t collective, unsigned traits)
{
    return (collectives[collective].traits & traits) != 0;
}

/* The ways in which MPI's functions take a side. */
#define PLAIN(side) a->side.address, a->side.counts[0], a->side.type
#define ARRAY(side, name) a->side.type == MPI_DATATYPE_NULL ? NULL : a->side.name
#define VARYING(side) a->side.address, ARRAY(side, counts), ARRAY(side, displacements), a->side.type
#define REDUCED(count) a->send.address, a->receive.address, count, operands->type, a->op

#define FORMS(collective, blocking, nonblocking, ...)        \
    case collective:                                         \
        return request == NULL ? MPI_##blocking(__VA_ARGS__) \
                               : MPI_##nonblocking(__VA_ARGS__, request)

int collective_call(collective_t collective, const arguments_t *arguments, MPI_Request *request)
{
    const arguments_t *a = arguments;
    const side_t *operands = a->send.address == MPI_IN_PLACE ? &a->receive : &a->send;
    const int count = operands->counts[0];

    switch (collective) {
        FORMS(BARRIER, Barrier, Ibarrier, a->comm);
        FORMS(BCAST, Bcast, Ibcast, PLAIN(receive), a->root, a->comm);
        FORMS(REDUCE, Reduce, Ireduce, REDUCED(count), a->root, a->comm);
        FORMS(ALLREDUCE, Allreduce, Iallreduce, REDUCED(count), a->comm);
        FORMS(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block, REDUCED(count),
              a->comm);
        FORMS(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, REDUCED(operands->counts), a->comm);
        FORMS(GATHER, Gather, Igather, PLAIN(send), PLAIN(receive), a->root, a->comm);
        FORMS(GATHERV, Gatherv, Igatherv, PLAIN(send), VARYING(receive), a->root, a->comm);
        FORMS(SCATTER, Scatter, Iscatter, PLAIN(send), PLAIN(receive), a->root, a->comm);
        FORMS(SCATTERV, Scatterv, Iscatterv, VARYING(send), PLAIN(receive), a->root, a->comm);
        FORMS(ALLGATHER, Allgather, Iallgather, PLAIN(send), PLAIN(receive), a->comm);
        FORMS(ALLGATHERV, Allgatherv, Iallgatherv, PLAIN(send), VARYING(receive), a->comm);
        FORMS(ALLTOALL, Alltoall, Ialltoall, PLAIN(send), PLAIN(receive), a->comm);
        FORMS(ALLTOALLV, Alltoallv, Ialltoallv, VARYING(send), VARYING(receive), a->comm);
    case COLLECTIVES:
        break;
    }
    return MPI_ERR_ARG;
}
