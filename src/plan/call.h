/* A collective call as algorithms see it: sizes and places, without buffers or datatypes. */
#ifndef MV2_PLAN_CALL_H
#define MV2_PLAN_CALL_H

#include <stddef.h>

#include "plan/graph.h"
#include "plan/span.h"

/* First those that UCC has, in the order of its bits. */
typedef enum mv2_collective {
    MV2_ALLGATHER,
    MV2_ALLGATHERV,
    MV2_ALLREDUCE,
    MV2_ALLTOALL,
    MV2_ALLTOALLV,
    MV2_BARRIER,
    MV2_BCAST,
    MV2_FANIN,
    MV2_FANOUT,
    MV2_GATHER,
    MV2_GATHERV,
    MV2_REDUCE,
    MV2_REDUCE_SCATTER,
    MV2_REDUCE_SCATTERV,
    MV2_SCATTER,
    MV2_SCATTERV,
    MV2_SCAN,
    MV2_EXSCAN,    /* rank 0 has no result, and its destination is not written */
    MV2_ALLTOALLW, /* to a plan, a w form is a v form */
    MV2_NEIGHBOR_ALLGATHER,
    MV2_NEIGHBOR_ALLGATHERV,
    MV2_NEIGHBOR_ALLTOALL,
    MV2_NEIGHBOR_ALLTOALLV,
    MV2_NEIGHBOR_ALLTOALLW,
    MV2_COLLECTIVE_COUNT
} mv2_collective_t;

#define MV2_UCC_COLLECTIVES MV2_SCAN

typedef struct mv2_collective_traits {
    const char *name;
    bool rooted;  /* then only the root knows whether the call is in place */
    bool reduces; /* then `element` and `commutative` matter */
    bool varying; /* blocks differ in length */
    bool sized;   /* it moves data, and every rank knows how much */
    bool has_in_place;
    bool has_graph; /* its blocks belong to a graph's edges, and not to ranks */
} mv2_collective_traits_t;

extern const mv2_collective_traits_t mv2_collectives[MV2_COLLECTIVE_COUNT];

/* No buffer is longer, and no block further out, so sums of a few sizes cannot overflow. */
#define MV2_MAX_BYTES ((uint64_t)1 << 56)

/* One block of a v-collective, in bytes. */
typedef struct mv2_extent {
    int64_t offset;
    uint64_t length;
} mv2_extent_t;

/* Everything about a call on which one rank's plan depends. Unused fields are 0. */
typedef struct mv2_request {
    mv2_collective_t collective;
    mv2_rank_t root;
    /* One block, or the whole vector of bcast, reduce and allreduce. In a v-collective this is
     * used by the ranks of gatherv and scatterv that have no extents, or one block beside them,
     * and for what a neighbor_allgatherv sends. */
    uint64_t block;
    /* The bytes that a reduction cannot split. Ranks that only move data may disagree about its
     * type, so there it is 1. */
    uint64_t element;
    bool in_place;
    bool commutative;
    bool result_in_front; /* of a reduce_scatter in place; it is moved there after the plan */
    /* One extent for each rank. `dst_blocks`: allgatherv, alltoallv, and gatherv's root.
     * `src_blocks`: alltoallv unless in place, scatterv's root, and reduce_scatterv (packed).
     * With a graph, one for each block of its own `out` and `in`. */
    const mv2_extent_t *src_blocks, *dst_blocks;
    const mv2_graph_t *graph;
} mv2_request_t;

static inline bool mv2_is_scan(mv2_collective_t collective)
{
    return collective == MV2_SCAN || collective == MV2_EXSCAN;
}

/* Whether MPI lets some ranks make the call in place and others not. Their plans fit each other. */
static inline bool mv2_in_place_may_differ(const mv2_request_t *request)
{
    return request->result_in_front || mv2_is_scan(request->collective);
}

/* How many blocks a side has, if it has more than one. */
static inline uint32_t mv2_block_count(const mv2_graph_t *graph, mv2_buffer_t side,
                                       mv2_rank_t ranks)
{
    return graph == NULL ? ranks : side == MV2_SRC ? graph->own.out.blocks : graph->own.in.blocks;
}

/* One side of a call: one block, or one for each member of the group. */
typedef struct mv2_blocks {
    mv2_span_t first;            /* block 0, with the others right behind it */
    const mv2_extent_t *extents; /* if set: each block, from the offset of `first` instead */
} mv2_blocks_t;

/* In place, `src` and `dst` name the same bytes: an allgather's `src` is its own block of `dst`, a
 * scatter's `dst` is the root's block of `src`. A side that this rank lacks is empty. A bcast has
 * both sides equal, in MV2_SRC. Composed algorithms make their own calls for their stages. */
typedef struct mv2_call {
    mv2_collective_t collective;
    mv2_rank_t root; /* a member of the group */
    /* What rules select by, alike on every rank: the whole vector (bcast, reduce, allreduce, the
     * scans, the input of reduce_scatter), all blocks (allgatherv), one block (the others), or 0 if
     * unsized. */
    uint64_t bytes;
    uint64_t element;
    bool in_place;
    bool commutative;
    mv2_blocks_t src, dst;
    const mv2_graph_t *graph;
} mv2_call_t;

/* The call of one member of `team`. It borrows the request's extents. */
mv2_call_t mv2_call_from(const mv2_request_t *request, const mv2_group_t *team);

static inline mv2_span_t mv2_block(const mv2_blocks_t *blocks, mv2_rank_t index)
{
    const mv2_span_t first = blocks->first;
    if (blocks->extents == NULL) {
        return mv2_part(first, index * first.length, first.length);
    }
    return mv2_span(first.buffer, first.offset + blocks->extents[index].offset,
                    blocks->extents[index].length);
}

/* `count` blocks from `index` on, as one span. They must follow one another without gaps. */
static inline mv2_span_t mv2_block_run(const mv2_blocks_t *blocks, mv2_rank_t index,
                                       mv2_rank_t count)
{
    if (count == 0) {
        return mv2_part(blocks->first, 0, 0);
    }
    const mv2_span_t start = mv2_block(blocks, index);
    const mv2_span_t last = mv2_block(blocks, index + count - 1);
    return mv2_part(start, 0, (uint64_t)(last.offset - start.offset) + last.length);
}

/* A side that has one block. */
static inline mv2_span_t mv2_src(const mv2_call_t *call)
{
    return call->src.first;
}

static inline mv2_span_t mv2_dst(const mv2_call_t *call)
{
    return call->dst.first;
}

/* A side that has a block for each member. */
static inline mv2_span_t mv2_src_block(const mv2_call_t *call, mv2_rank_t index)
{
    return mv2_block(&call->src, index);
}

static inline mv2_span_t mv2_dst_block(const mv2_call_t *call, mv2_rank_t index)
{
    return mv2_block(&call->dst, index);
}

#endif
