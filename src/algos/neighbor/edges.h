/* What the neighbourhood collectives' algorithms share. They run among the whole team. */
#ifndef MV2_ALGOS_NEIGHBOR_EDGES_H
#define MV2_ALGOS_NEIGHBOR_EDGES_H

#include "algos/hierarchy/stage.h"

static inline bool mv2_sends_one_block(const mv2_call_t *call)
{
    return call->collective == MV2_NEIGHBOR_ALLGATHER ||
           call->collective == MV2_NEIGHBOR_ALLGATHERV;
}

/* What goes out on an edge with this block. */
static inline mv2_span_t mv2_outgoing(const mv2_call_t *call, uint32_t block)
{
    return mv2_sends_one_block(call) ? mv2_src(call) : mv2_src_block(call, block);
}

/* Copies along the edges from the rank to itself. */
void mv2_copy_loops(mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call);

#endif
