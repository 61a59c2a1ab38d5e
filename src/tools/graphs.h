/* Made-up graphs, for neighbourhood collectives outside a job. */
#ifndef MV2_TOOLS_GRAPHS_H
#define MV2_TOOLS_GRAPHS_H

#include "plan/graph.h"

enum { MV2_MAX_DIMENSIONS = 8, MV2_SHAPE_TEXT_BYTES = 128 };

/* Zeroed, it is a periodic ring of all ranks. */
typedef struct mv2_graph_shape {
    uint32_t dimension_count;
    mv2_dimension_t dimensions[MV2_MAX_DIMENSIONS]; /* their product is the team's size */
    /* If set, no grid but random edges: repeated ones, some from a rank to itself, blocks out of
     * order and without an edge, and ranks without any. */
    uint64_t seed;
} mv2_graph_shape_t;

/* Each rank's graph, by rank, with the edges of its node. NULL if memory is short. Release with
 * free(). */
mv2_graph_t *mv2_graphs_new(const mv2_topology_t *topology, const mv2_graph_shape_t *shape);

/* Such as "periodic ring" or "4x4 open grid". A grid goes by its first dimension. */
void mv2_shape_describe(const mv2_graph_shape_t *shape, char text[MV2_SHAPE_TEXT_BYTES]);

#endif
