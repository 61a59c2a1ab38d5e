/* A team's graph, for its neighbourhood collectives. */
#ifndef MV2_CORE_TEAM_GRAPH_H
#define MV2_CORE_TEAM_GRAPH_H

#include <stdlib.h>

#include "core/mv2.h"

typedef struct mv2_team_graph {
    mv2_graph_t known;
    mv2_extent_t *extents[2]; /* by side: room to read a v-collective into */
    bool *has_edge[2];        /* by side and block */
    mv2_edge_t *node_edges;
} mv2_team_graph_t;

static inline void mv2_team_graph_free(mv2_team_graph_t *graph)
{
    if (graph != NULL) {
        free((void *)graph->known.node);
        free(graph->node_edges);
        free(graph);
    }
}

#endif
