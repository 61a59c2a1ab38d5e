/* A team's graph, for its neighbourhood collectives. */
#ifndef MV2_CORE_GRAPH_H
#define MV2_CORE_GRAPH_H

#include "core/mv2.h"

typedef struct mv2_team_graph {
    mv2_graph_t known;
    mv2_extent_t *extents[2]; /* by side: room to read a v-collective into */
    bool *has_edge[2];        /* by side and block */
    mv2_edge_t *node_edges;
} mv2_team_graph_t;

void mv2_team_graph_free(mv2_team_graph_t *graph);

#endif
