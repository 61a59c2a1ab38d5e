#include "mpi/topology.h"

#include <stdlib.h>

#include "base/log.h"

/* Its arrays are those of the last rank asked for. */
typedef struct reader {
    MPI_Comm comm;
    int kind;
    int *numbers;
    mv2_edge_t *edges;
    mv2_dimension_t *dimensions;
    int dimension_count;
} reader_t;

static void make_room(reader_t *reader, size_t numbers, size_t edges)
{
    free(reader->numbers);
    free(reader->edges);
    reader->numbers = mv2_allocate_or_end(numbers, sizeof(int), "reading a topology");
    reader->edges = mv2_allocate_or_end(edges, sizeof(mv2_edge_t), "reading a topology");
}

static void read_grid(reader_t *reader)
{
    PMPI_Cartdim_get(reader->comm, &reader->dimension_count);
    const size_t count = (size_t)reader->dimension_count;
    make_room(reader, 3 * count, 4 * count);
    reader->dimensions = mv2_allocate_or_end(count, sizeof(mv2_dimension_t), "reading a topology");

    int *lengths = reader->numbers, *periods = lengths + count;
    PMPI_Cart_get(reader->comm, reader->dimension_count, lengths, periods, periods + count);
    for (size_t index = 0; index < count; index++) {
        reader->dimensions[index] = (mv2_dimension_t){(mv2_rank_t)lengths[index], periods[index]};
    }
}

static mv2_edges_t edges_to(const int *peers, int count, mv2_edge_t *room)
{
    uint32_t edges = 0;
    for (int block = 0; block < count; block++) {
        if (peers[block] != MPI_PROC_NULL) {
            room[edges++] = (mv2_edge_t){(mv2_rank_t)peers[block], (uint32_t)block};
        }
    }
    return (mv2_edges_t){room, edges, (uint32_t)count};
}

static mv2_neighbors_t graph_neighbors(reader_t *reader, mv2_rank_t rank)
{
    int count = 0;
    PMPI_Graph_neighbors_count(reader->comm, (int)rank, &count);
    make_room(reader, (size_t)count, (size_t)count);
    PMPI_Graph_neighbors(reader->comm, (int)rank, count, reader->numbers);
    const mv2_edges_t edges = edges_to(reader->numbers, count, reader->edges);
    return (mv2_neighbors_t){edges, edges};
}

static mv2_neighbors_t own_neighbors(reader_t *reader)
{
    int in = 0, out = 0, weighted;
    PMPI_Dist_graph_neighbors_count(reader->comm, &in, &out, &weighted);
    const size_t count = (size_t)in + (size_t)out;
    make_room(reader, 2 * count, count);

    int *sources = reader->numbers, *targets = sources + in;
    PMPI_Dist_graph_neighbors(reader->comm, in, sources, sources + count, out, targets,
                              targets + count);
    return (mv2_neighbors_t){edges_to(targets, out, reader->edges),
                             edges_to(sources, in, reader->edges + out)};
}

static mv2_neighbors_t neighbors_of(void *argument, mv2_rank_t rank)
{
    reader_t *reader = argument;
    if (reader->kind == MPI_CART) {
        return mv2_grid_neighbors(reader->dimensions, (uint32_t)reader->dimension_count, rank,
                                  reader->edges);
    }
    if (reader->kind == MPI_GRAPH) {
        return graph_neighbors(reader, rank);
    }
    return own_neighbors(reader);
}

mv2_status_t mv2_mpi_read_topology(MPI_Comm comm, mv2_team_t *team, mv2_rank_t rank,
                                   uint32_t blocks[2])
{
    reader_t reader = {.comm = comm};
    PMPI_Topo_test(comm, &reader.kind);
    if (reader.kind == MPI_CART) {
        read_grid(&reader);
    }
    const mv2_neighbors_t own = neighbors_of(&reader, rank);
    blocks[MV2_SRC] = own.out.blocks;
    blocks[MV2_DST] = own.in.blocks;

    const mv2_status_t status = mv2_team_set_graph(
        team, &(mv2_graph_source_t){neighbors_of, &reader, reader.kind != MPI_DIST_GRAPH});
    free(reader.numbers);
    free(reader.edges);
    free(reader.dimensions);
    return status;
}
