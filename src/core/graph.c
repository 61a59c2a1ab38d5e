/* How a team learns its graph. */
#include <stdlib.h>

#include "core/team.h"

/* A rank's edges without their addresses. */
typedef struct degrees {
    uint32_t out, out_blocks, in, in_blocks;
} degrees_t;

static degrees_t degrees_of(mv2_neighbors_t neighbors)
{
    return (degrees_t){neighbors.out.count, neighbors.out.blocks, neighbors.in.count,
                       neighbors.in.blocks};
}

static size_t edge_count(degrees_t degrees)
{
    return (size_t)degrees.out + degrees.in;
}

static mv2_neighbors_t neighbors_at(const mv2_edge_t *edges, degrees_t degrees)
{
    return (mv2_neighbors_t){{edges, degrees.out, degrees.out_blocks},
                             {edges + degrees.out, degrees.in, degrees.in_blocks}};
}

static void copy_edges(mv2_edge_t *target, mv2_neighbors_t neighbors)
{
    for (uint32_t index = 0; index < neighbors.out.count; index++) {
        *target++ = neighbors.out.edges[index];
    }
    for (uint32_t index = 0; index < neighbors.in.count; index++) {
        *target++ = neighbors.in.edges[index];
    }
}

static mv2_team_graph_t *create(mv2_neighbors_t own)
{
    const degrees_t degrees = degrees_of(own);
    const size_t blocks = (size_t)degrees.out_blocks + degrees.in_blocks;
    mv2_team_graph_t *graph =
        calloc(1, sizeof *graph + blocks * (sizeof(mv2_extent_t) + sizeof(bool)) +
                      edge_count(degrees) * sizeof(mv2_edge_t));
    if (graph == NULL) {
        return NULL;
    }
    graph->extents[MV2_SRC] = (mv2_extent_t *)(graph + 1);
    graph->extents[MV2_DST] = graph->extents[MV2_SRC] + degrees.out_blocks;
    mv2_edge_t *edges = (mv2_edge_t *)(graph->extents[MV2_SRC] + blocks);
    graph->has_edge[MV2_SRC] = (bool *)(edges + edge_count(degrees));
    graph->has_edge[MV2_DST] = graph->has_edge[MV2_SRC] + degrees.out_blocks;

    copy_edges(edges, own);
    graph->known.own = neighbors_at(edges, degrees);
    for (size_t index = 0; index < edge_count(degrees); index++) {
        graph->has_edge[index < degrees.out ? MV2_SRC : MV2_DST][edges[index].block] = true;
    }
    return graph;
}

static mv2_status_t lack_memory(const mv2_team_t *team)
{
    mv2_lock(team->context);
    const mv2_status_t status =
        mv2_context_fail(team->context, MV2_NO_MEMORY, "reading a topology", "out of memory");
    mv2_unlock(team->context);
    return status;
}

static mv2_group_t node_of(const mv2_team_t *team)
{
    return mv2_node_group(team->members->topology, team->members->rank);
}

/* The lists of the node's ranks, whose edges are still to be written. NULL if memory is short. */
static mv2_neighbors_t *make_room_for_node(mv2_team_t *team, const degrees_t *degrees)
{
    const mv2_rank_t ranks = node_of(team).size;
    size_t edges = 0;
    for (mv2_rank_t place = 0; place < ranks; place++) {
        edges += edge_count(degrees[place]);
    }
    mv2_edge_t *next = team->graph->node_edges = calloc(edges + 1, sizeof *next);
    mv2_neighbors_t *node = next != NULL ? calloc(ranks + 1, sizeof *node) : NULL;
    for (mv2_rank_t place = 0; node != NULL && place < ranks; place++) {
        node[place] = neighbors_at(next, degrees[place]);
        next += edge_count(degrees[place]);
    }
    return node;
}

static mv2_neighbors_t *ask_for_node(mv2_team_t *team, const mv2_graph_source_t *source)
{
    const mv2_group_t group = node_of(team);
    degrees_t *degrees = calloc(group.size, sizeof *degrees);
    for (mv2_rank_t place = 0; degrees != NULL && place < group.size; place++) {
        degrees[place] = degrees_of(source->of(source->argument, mv2_member(&group, place)));
    }
    mv2_neighbors_t *node = degrees != NULL ? make_room_for_node(team, degrees) : NULL;
    for (mv2_rank_t place = 0; node != NULL && place < group.size; place++) {
        copy_edges((mv2_edge_t *)node[place].out.edges,
                   source->of(source->argument, mv2_member(&group, place)));
    }
    free(degrees);
    return node;
}

mv2_status_t mv2_team_set_graph(mv2_team_t *team, const mv2_graph_source_t *source)
{
    team->graph = create(source->of(source->argument, team->members->rank));
    if (team->graph == NULL ||
        (source->knows_all && (team->graph->known.node = ask_for_node(team, source)) == NULL)) {
        return lack_memory(team);
    }
    mv2_lock(team->context);
    team->graph->known.id = ++team->context->graphs_made;
    mv2_unlock(team->context);
    return MV2_OK;
}
