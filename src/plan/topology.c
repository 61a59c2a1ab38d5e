#include "plan/topology.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/numbers.h"

static mv2_topology_t *allocate(mv2_rank_t size)
{
    const size_t entries = (size_t)size * 5 + 1;
    mv2_topology_t *topology = calloc(1, sizeof *topology + entries * sizeof(mv2_rank_t));
    if (topology != NULL) {
        topology->size = size;
        topology->node_of = (mv2_rank_t *)(topology + 1);
        topology->local_rank = topology->node_of + size;
        topology->by_node = topology->local_rank + size;
        topology->leaders = topology->by_node + size;
        topology->node_start = topology->leaders + size;
    }
    return topology;
}

/* Derives everything else from `node_of` and `nodes`. */
static mv2_topology_t *index_nodes(mv2_topology_t *topology)
{
    mv2_rank_t *start = topology->node_start;

    topology->blocked = true;
    for (mv2_rank_t rank = 0; rank < topology->size; rank++) {
        const mv2_rank_t node = topology->node_of[rank];
        topology->local_rank[rank] = start[node + 1]++;
        topology->blocked &= rank == 0 || node >= topology->node_of[rank - 1];
    }
    topology->min_ppn = topology->size;
    for (mv2_rank_t node = 0; node < topology->nodes; node++) {
        topology->min_ppn = (mv2_rank_t)mv2_min(topology->min_ppn, start[node + 1]);
        topology->max_ppn = (mv2_rank_t)mv2_max(topology->max_ppn, start[node + 1]);
        start[node + 1] += start[node];
    }
    for (mv2_rank_t rank = 0; rank < topology->size; rank++) {
        topology->by_node[start[topology->node_of[rank]] + topology->local_rank[rank]] = rank;
    }
    for (mv2_rank_t node = 0; node < topology->nodes; node++) {
        topology->leaders[node] = topology->by_node[start[node]];
    }
    return topology;
}

mv2_topology_t *mv2_topology_from_labels(const uint64_t *labels, mv2_rank_t size)
{
    /* An open-addressed table of each label's first rank, plus one. */
    const size_t buckets = (size_t)size * 2;
    mv2_rank_t *first = calloc(buckets, sizeof *first);
    mv2_topology_t *topology = first != NULL ? allocate(size) : NULL;

    for (mv2_rank_t rank = 0; topology != NULL && rank < size; rank++) {
        size_t at = mv2_hash(0, labels[rank]) % buckets;
        while (first[at] != 0 && labels[first[at] - 1] != labels[rank]) {
            at = (at + 1) % buckets;
        }
        if (first[at] == 0) {
            first[at] = rank + 1;
            topology->node_of[rank] = topology->nodes++;
        } else {
            topology->node_of[rank] = topology->node_of[first[at] - 1];
        }
    }
    free(first);
    return topology != NULL ? index_nodes(topology) : NULL;
}

mv2_topology_t *mv2_topology_placed(mv2_rank_t size, mv2_rank_t ppn, mv2_placement_t placement)
{
    mv2_topology_t *topology = allocate(size);
    if (topology == NULL) {
        return NULL;
    }
    topology->nodes = (mv2_rank_t)mv2_divide_up(size, ppn);
    for (mv2_rank_t rank = 0; rank < size; rank++) {
        topology->node_of[rank] =
            placement == MV2_PLACE_CYCLIC ? rank % topology->nodes : rank / ppn;
    }
    return index_nodes(topology);
}
