#include "plan/graph.h"

/* What goes down lands in the block of the neighbour above. That block is therefore listed first,
 * for a dimension of 1 or 2, in which both neighbours are one rank. */
mv2_neighbors_t mv2_grid_neighbors(const mv2_dimension_t *dimensions, uint32_t count,
                                   mv2_rank_t rank, mv2_edge_t *room)
{
    mv2_edge_t *out = room, *in = room + 2 * (size_t)count;
    uint32_t edges = 0;
    mv2_rank_t stride = 1;

    for (uint32_t index = count; index-- > 0; stride *= dimensions[index].length) {
        const mv2_rank_t length = dimensions[index].length, place = rank / stride % length;
        const mv2_rank_t first = rank - place * stride;
        const mv2_edge_t below = {first + (place + length - 1) % length * stride, 2 * index};
        const mv2_edge_t above = {first + (place + 1) % length * stride, 2 * index + 1};
        const bool has_below = dimensions[index].periodic || place > 0;
        const bool has_above = dimensions[index].periodic || place + 1 < length;
        if (has_below) {
            out[edges] = below;
            in[edges++] = has_above ? above : below;
        }
        if (has_above) {
            out[edges] = above;
            in[edges++] = has_below ? below : above;
        }
    }
    return (mv2_neighbors_t){{out, edges, 2 * count}, {in, edges, 2 * count}};
}
