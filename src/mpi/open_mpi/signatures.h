/* The functions of a module: their places in its table, and their parameters. */
#ifndef MV2_MPI_OPEN_MPI_SIGNATURES_H
#define MV2_MPI_OPEN_MPI_SIGNATURES_H

#include "mpi/open_mpi/abi.h"

/* clang-format off */

/* X(name, place, parameters, mv2's name). */
#define MV2_OMPI_COLLECTIVES(X)                                \
    X(allgather, 0, MV2_EXCHANGE, "allgather")                 \
    X(allgatherv, 1, MV2_TO_BLOCKS, "allgatherv")              \
    X(allreduce, 2, MV2_REDUCTION, "allreduce")                \
    X(alltoall, 3, MV2_EXCHANGE, "alltoall")                   \
    X(alltoallv, 4, MV2_BLOCKS_TO_BLOCKS, "alltoallv")         \
    X(alltoallw, 5, MV2_TYPED_BLOCKS, "alltoallw")             \
    X(barrier, 6, MV2_NOTHING, "barrier")                      \
    X(bcast, 7, MV2_BROADCAST, "bcast")                        \
    X(exscan, 8, MV2_REDUCTION, "exscan")                      \
    X(gather, 9, MV2_ROOTED_EXCHANGE, "gather")                \
    X(gatherv, 10, MV2_ROOTED_TO_BLOCKS, "gatherv")            \
    X(reduce, 11, MV2_ROOTED_REDUCTION, "reduce")              \
    X(reduce_scatter, 12, MV2_REDUCTION_TO_BLOCKS, "reduce_scatterv") \
    X(reduce_scatter_block, 13, MV2_REDUCTION, "reduce_scatter") \
    X(scan, 14, MV2_REDUCTION, "scan")                         \
    X(scatter, 15, MV2_ROOTED_EXCHANGE, "scatter")             \
    X(scatterv, 16, MV2_ROOTED_FROM_BLOCKS, "scatterv")        \
    X(neighbor_allgather, 51, MV2_EXCHANGE, "neighbor_allgather") \
    X(neighbor_allgatherv, 52, MV2_TO_BLOCKS, "neighbor_allgatherv") \
    X(neighbor_alltoall, 53, MV2_EXCHANGE, "neighbor_alltoall") \
    X(neighbor_alltoallv, 54, MV2_BLOCKS_TO_BLOCKS, "neighbor_alltoallv") \
    X(neighbor_alltoallw, 55, MV2_FAR_TYPED_BLOCKS, "neighbor_alltoallw")

/* The parameters before the communicator, each as P(type, name). */
#define MV2_NOTHING(P)
#define MV2_BROADCAST(P) P(void *, buffer), P(int, count), P(MPI_Datatype, type), P(int, root)
#define MV2_SRC_BLOCK(P) P(const void *, src), P(int, src_count), P(MPI_Datatype, src_type)
#define MV2_DST_BLOCK(P) P(void *, dst), P(int, dst_count), P(MPI_Datatype, dst_type)
#define MV2_SRC_BLOCKS(P) \
    P(const void *, src), P(const int *, src_counts), P(const int *, src_places), P(MPI_Datatype, src_type)
#define MV2_DST_BLOCKS(P) \
    P(void *, dst), P(const int *, dst_counts), P(const int *, dst_places), P(MPI_Datatype, dst_type)
#define MV2_EXCHANGE(P) MV2_SRC_BLOCK(P), MV2_DST_BLOCK(P)
#define MV2_TO_BLOCKS(P) MV2_SRC_BLOCK(P), MV2_DST_BLOCKS(P)
#define MV2_BLOCKS_TO_BLOCKS(P) MV2_SRC_BLOCKS(P), MV2_DST_BLOCKS(P)
#define MV2_ROOTED_EXCHANGE(P) MV2_EXCHANGE(P), P(int, root)
#define MV2_ROOTED_TO_BLOCKS(P) MV2_TO_BLOCKS(P), P(int, root)
#define MV2_ROOTED_FROM_BLOCKS(P) MV2_SRC_BLOCKS(P), MV2_DST_BLOCK(P), P(int, root)
#define MV2_REDUCTION(P) \
    P(const void *, src), P(void *, dst), P(int, count), P(MPI_Datatype, type), P(MPI_Op, op)
#define MV2_ROOTED_REDUCTION(P) MV2_REDUCTION(P), P(int, root)
#define MV2_REDUCTION_TO_BLOCKS(P) \
    P(const void *, src), P(void *, dst), P(const int *, counts), P(MPI_Datatype, type), P(MPI_Op, op)
#define MV2_TYPED_SIDES(P, place) \
    P(const void *, src), P(const int *, src_counts), P(const place *, src_places), \
    P(const MPI_Datatype *, src_types), P(void *, dst), P(const int *, dst_counts), \
    P(const place *, dst_places), P(const MPI_Datatype *, dst_types)
#define MV2_TYPED_BLOCKS(P) MV2_TYPED_SIDES(P, int)
#define MV2_FAR_TYPED_BLOCKS(P) MV2_TYPED_SIDES(P, MPI_Aint)

/* clang-format on */

#define MV2_DECLARED(type, name) type name
#define MV2_PASSED(type, name) name

/* A list that may be empty, and then more. */
#define MV2_BEFORE(...) __VA_ARGS__ __VA_OPT__(, )
#define MV2_DECLARE(parameters) MV2_BEFORE(parameters(MV2_DECLARED))
#define MV2_PASS(parameters) MV2_BEFORE(parameters(MV2_PASSED))

/* The places of a collective's other forms. */
#define MV2_NONBLOCKING(place) \
    ((place) + ((place) < MV2_OMPI_KINDS ? MV2_OMPI_KINDS : MV2_OMPI_NEIGHBOR_KINDS))
#define MV2_PERSISTENT_FORM(place) (2 * MV2_NONBLOCKING(place) - (place))

/* Calls the entry, whose function has the same type as `own`. */
#define MV2_CALL_ENTRY(entry, own, ...) \
    ((__typeof__(&(own)))(entry).function)(__VA_ARGS__, (entry).module)

#endif
