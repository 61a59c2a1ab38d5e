/* Who sends to whom in a neighbourhood collective. */
#ifndef MV2_PLAN_GRAPH_H
#define MV2_PLAN_GRAPH_H

#include "plan/topology.h"

/* `peer` may be the rank itself, and may come more than once. */
typedef struct mv2_edge {
    mv2_rank_t peer;
    uint32_t block; /* of the side's buffer; an allgather sends its one block on every edge */
} mv2_edge_t;

/* A block that no edge names is neither read nor written. */
typedef struct mv2_edges {
    const mv2_edge_t *edges;
    uint32_t count, blocks;
} mv2_edges_t;

/* The k-th edge of a's `out` that leads to b is the k-th of b's `in` that comes from a. */
typedef struct mv2_neighbors {
    mv2_edges_t out, in;
} mv2_neighbors_t;

/* As much of a team's graph as one rank knows. */
typedef struct mv2_graph {
    uint64_t id; /* unlike that of any other in this process, so that plans can be kept by it */
    mv2_neighbors_t own;
    /* Those of its node's ranks, by their place there. NULL on all ranks or on none. */
    const mv2_neighbors_t *node;
} mv2_graph_t;

/* One dimension of a Cartesian grid. Ranks run fastest along the last. */
typedef struct mv2_dimension {
    mv2_rank_t length;
    bool periodic;
} mv2_dimension_t;

/* A rank has two blocks for each dimension: that of the neighbour below, and that of the one above.
 * The result borrows `room`, which must hold 4 * `count` edges. */
mv2_neighbors_t mv2_grid_neighbors(const mv2_dimension_t *dimensions, uint32_t count,
                                   mv2_rank_t rank, mv2_edge_t *room);

#endif
