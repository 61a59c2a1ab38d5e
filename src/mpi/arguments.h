/* From the arguments of MPI's collectives to the core's. Each reader looks only at those that MPI
 * makes significant on this rank. They are inline, so that a short call stays in registers. */
#ifndef MV2_MPI_ARGUMENTS_H
#define MV2_MPI_ARGUMENTS_H

#include <string.h>

#include "mpi/datatype.h"
#include "mpi/reductions.h"

typedef struct mv2_mpi_call {
    mv2_rank_t rank, ranks; /* given to the reader */
    const char *obstacle;   /* why no rank can serve it, or NULL */
    mv2_arguments_t arguments;
} mv2_mpi_call_t;

static inline mv2_side_t mv2_mpi_block(const void *buffer, int count)
{
    return (mv2_side_t){.buffer = (void *)buffer, .count = (uint32_t)count};
}

static inline mv2_side_t mv2_mpi_blocks(const void *buffer, const int *counts,
                                        const int *displacements)
{
    return (mv2_side_t){.buffer = (void *)buffer, .counts = counts, .displacements = displacements};
}

static inline void mv2_mpi_read(mv2_mpi_call_t *call, mv2_collective_t collective, int root,
                                mv2_side_t src, MPI_Datatype src_type, mv2_side_t dst,
                                MPI_Datatype dst_type)
{
    mv2_arguments_t *arguments = &call->arguments;
    const bool is_root = !mv2_collectives[collective].rooted || (mv2_rank_t)root == call->rank;
    const bool scatters = collective == MV2_SCATTER || collective == MV2_SCATTERV;
    const bool in_place = is_root && (scatters ? dst.buffer : src.buffer) == MPI_IN_PLACE;

    *arguments = (mv2_arguments_t){
        .collective = collective, .root = (mv2_rank_t)root, .flags = in_place ? MV2_IN_PLACE : 0};
    if (mv2_call_uses(MV2_SRC, collective, is_root, in_place)) {
        mv2_mpi_describe(&src, src_type, call->ranks);
        arguments->src = src;
    }
    if (mv2_call_uses(MV2_DST, collective, is_root, in_place)) {
        mv2_mpi_describe(&dst, dst_type, call->ranks);
        arguments->dst = dst;
    }
}

static inline bool mv2_mpi_copy(void *target, const void *source, uint64_t bytes)
{
    memcpy(target, source, bytes);
    return true;
}

/* A result that lies on its input goes there only when the call has ended. */
static inline void mv2_mpi_read_reduction(mv2_mpi_call_t *call, mv2_collective_t collective,
                                          int root, mv2_side_t src, mv2_side_t dst,
                                          MPI_Datatype type, MPI_Op op)
{
    mv2_arguments_t kernel;
    call->obstacle = mv2_mpi_find_reduction(type, op, &kernel);
    if (call->obstacle != NULL) {
        return;
    }
    mv2_mpi_read(call, collective, root, src, type, dst, type);
    call->arguments.type = kernel.type;
    call->arguments.operation = kernel.operation;
    if (__builtin_expect(src.buffer == dst.buffer, 0) && call->arguments.dst.stage == NULL) {
        call->arguments.dst.stage = mv2_mpi_copy;
    }
}

static inline void mv2_mpi_read_barrier(mv2_mpi_call_t *call)
{
    call->arguments = (mv2_arguments_t){.collective = MV2_BARRIER};
}

static inline void mv2_mpi_read_bcast(void *buffer, int count, MPI_Datatype type, int root,
                                      mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_BCAST, root, mv2_mpi_block(buffer, count), type, (mv2_side_t){0}, type);
}

static inline void mv2_mpi_read_allgather(const void *src, int src_count, MPI_Datatype src_type,
                                          void *dst, int dst_count, MPI_Datatype dst_type,
                                          mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_ALLGATHER, 0, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_block(dst, dst_count), dst_type);
}

static inline void mv2_mpi_read_allgatherv(const void *src, int src_count, MPI_Datatype src_type,
                                           void *dst, const int *dst_counts, const int *dst_places,
                                           MPI_Datatype dst_type, mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_ALLGATHERV, 0, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_blocks(dst, dst_counts, dst_places), dst_type);
}

static inline void mv2_mpi_read_alltoall(const void *src, int src_count, MPI_Datatype src_type,
                                         void *dst, int dst_count, MPI_Datatype dst_type,
                                         mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_ALLTOALL, 0, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_block(dst, dst_count), dst_type);
}

static inline void mv2_mpi_read_alltoallv(const void *src, const int *src_counts,
                                          const int *src_places, MPI_Datatype src_type, void *dst,
                                          const int *dst_counts, const int *dst_places,
                                          MPI_Datatype dst_type, mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_ALLTOALLV, 0, mv2_mpi_blocks(src, src_counts, src_places), src_type,
                 mv2_mpi_blocks(dst, dst_counts, dst_places), dst_type);
}

static inline void mv2_mpi_read_gather(const void *src, int src_count, MPI_Datatype src_type,
                                       void *dst, int dst_count, MPI_Datatype dst_type, int root,
                                       mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_GATHER, root, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_block(dst, dst_count), dst_type);
}

static inline void mv2_mpi_read_gatherv(const void *src, int src_count, MPI_Datatype src_type,
                                        void *dst, const int *dst_counts, const int *dst_places,
                                        MPI_Datatype dst_type, int root, mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_GATHERV, root, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_blocks(dst, dst_counts, dst_places), dst_type);
}

static inline void mv2_mpi_read_scatter(const void *src, int src_count, MPI_Datatype src_type,
                                        void *dst, int dst_count, MPI_Datatype dst_type, int root,
                                        mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_SCATTER, root, mv2_mpi_block(src, src_count), src_type,
                 mv2_mpi_block(dst, dst_count), dst_type);
}

static inline void mv2_mpi_read_scatterv(const void *src, const int *src_counts,
                                         const int *src_places, MPI_Datatype src_type, void *dst,
                                         int dst_count, MPI_Datatype dst_type, int root,
                                         mv2_mpi_call_t *call)
{
    mv2_mpi_read(call, MV2_SCATTERV, root, mv2_mpi_blocks(src, src_counts, src_places), src_type,
                 mv2_mpi_block(dst, dst_count), dst_type);
}

static inline void mv2_mpi_read_allreduce(const void *src, void *dst, int count, MPI_Datatype type,
                                          MPI_Op op, mv2_mpi_call_t *call)
{
    mv2_mpi_read_reduction(call, MV2_ALLREDUCE, 0, mv2_mpi_block(src, count),
                           mv2_mpi_block(dst, count), type, op);
}

static inline void mv2_mpi_read_reduce(const void *src, void *dst, int count, MPI_Datatype type,
                                       MPI_Op op, int root, mv2_mpi_call_t *call)
{
    mv2_mpi_read_reduction(call, MV2_REDUCE, root, mv2_mpi_block(src, count),
                           mv2_mpi_block(dst, count), type, op);
}

/* In place, MPI wants the result of these two at the front of the input. The core would leave it at
 * the rank's own block. */
static inline void mv2_mpi_read_reduce_scatter_block(const void *src, void *dst, int count,
                                                     MPI_Datatype type, MPI_Op op,
                                                     mv2_mpi_call_t *call)
{
    mv2_mpi_read_reduction(call, MV2_REDUCE_SCATTER, 0,
                           mv2_mpi_block(src == MPI_IN_PLACE ? dst : src, count),
                           mv2_mpi_block(dst, count), type, op);
}

static inline void mv2_mpi_read_reduce_scatter(const void *src, void *dst, const int *counts,
                                               MPI_Datatype type, MPI_Op op, mv2_mpi_call_t *call)
{
    mv2_mpi_read_reduction(call, MV2_REDUCE_SCATTERV, 0,
                           mv2_mpi_blocks(src == MPI_IN_PLACE ? dst : src, counts, NULL),
                           mv2_mpi_blocks(dst, counts, NULL), type, op);
}

#endif
