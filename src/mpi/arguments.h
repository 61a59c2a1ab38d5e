/* From the arguments of MPI's collectives to the core's. */
#ifndef MV2_MPI_ARGUMENTS_H
#define MV2_MPI_ARGUMENTS_H

#include "mpi/datatype.h"

/* As the program gave it. Whatever MPI ignores on this rank may be garbage. */
typedef struct mv2_mpi_side {
    const void *buffer;
    MPI_Datatype type;
    int count;
    const int *counts, *displacements;
} mv2_mpi_side_t;

typedef struct mv2_mpi_call {
    mv2_collective_t collective;
    mv2_mpi_side_t src, dst;
    int root;
    MPI_Op op; /* zeroed unless it reduces */
} mv2_mpi_call_t;

/* Returns NULL, or why no rank can serve the call. It sets `is_repeatable` if the call's key
 * says all about it. */
const char *mv2_mpi_translate(const mv2_mpi_call_t *call, mv2_rank_t rank, mv2_rank_t ranks,
                              mv2_arguments_t *arguments, bool *is_repeatable);

static inline bool mv2_mpi_scatters(const mv2_mpi_call_t *call)
{
    return call->collective == MV2_SCATTER || call->collective == MV2_SCATTERV;
}

static inline bool mv2_mpi_is_in_place(const mv2_mpi_call_t *call)
{
    return (mv2_mpi_scatters(call) ? call->dst : call->src).buffer == MPI_IN_PLACE;
}

/* Plain MPI gets a short reduction right whose result lies on its input, so programs do that. */
static inline bool mv2_mpi_overwrites_input(const mv2_mpi_call_t *call)
{
    return call->op && call->src.buffer == call->dst.buffer;
}

static inline bool mv2_mpi_may_repeat(const mv2_mpi_call_t *call)
{
    const bool varies = call->collective == MV2_ALLGATHERV || call->collective == MV2_ALLTOALLV ||
                        call->collective == MV2_GATHERV || call->collective == MV2_SCATTERV ||
                        call->collective == MV2_REDUCE_SCATTERV;
    return !varies && !mv2_mpi_overwrites_input(call) && !mv2_mpi_has_devices();
}

static inline mv2_call_key_t mv2_mpi_call_key(const mv2_mpi_call_t *call)
{
    const uint64_t counts = (uint32_t)call->src.count | (uint64_t)call->dst.count << 32;
    const uint64_t kind = 2 * (uint64_t)call->collective + mv2_mpi_is_in_place(call);
    return (mv2_call_key_t){{(uintptr_t)call->src.type,
                             call->op ? (uintptr_t)call->op : (uintptr_t)call->dst.type, counts,
                             kind | (uint64_t)call->root << 32}};
}

#endif
