#include "plan/call.h"

const mv2_collective_traits_t mv2_collectives[MV2_COLLECTIVE_COUNT] = {
    [MV2_ALLGATHER] = {"allgather", .sized = true, .has_in_place = true},
    [MV2_ALLGATHERV] = {"allgatherv", .varying = true, .sized = true, .has_in_place = true},
    [MV2_ALLREDUCE] = {"allreduce", .reduces = true, .sized = true, .has_in_place = true},
    [MV2_ALLTOALL] = {"alltoall", .sized = true, .has_in_place = true},
    [MV2_ALLTOALLV] = {"alltoallv", .varying = true, .has_in_place = true},
    [MV2_BARRIER] = {"barrier", .rooted = false},
    [MV2_BCAST] = {"bcast", .rooted = true, .sized = true},
    [MV2_FANIN] = {"fanin", .rooted = true},
    [MV2_FANOUT] = {"fanout", .rooted = true},
    [MV2_GATHER] = {"gather", .rooted = true, .sized = true, .has_in_place = true},
    [MV2_GATHERV] = {"gatherv", .rooted = true, .varying = true, .has_in_place = true},
    [MV2_REDUCE] = {"reduce", .rooted = true, .reduces = true, .sized = true, .has_in_place = true},
    [MV2_REDUCE_SCATTER] = {"reduce_scatter", .reduces = true, .sized = true, .has_in_place = true},
    [MV2_REDUCE_SCATTERV] = {"reduce_scatterv", .reduces = true, .varying = true, .sized = true,
                             .has_in_place = true},
    [MV2_SCATTER] = {"scatter", .rooted = true, .sized = true, .has_in_place = true},
    [MV2_SCATTERV] = {"scatterv", .rooted = true, .varying = true, .has_in_place = true},
    [MV2_SCAN] = {"scan", .reduces = true, .sized = true, .has_in_place = true},
    [MV2_EXSCAN] = {"exscan", .reduces = true, .sized = true, .has_in_place = true},
    [MV2_ALLTOALLW] = {"alltoallw", .varying = true, .has_in_place = true},
    [MV2_NEIGHBOR_ALLGATHER] = {"neighbor_allgather", .sized = true, .has_graph = true},
    [MV2_NEIGHBOR_ALLGATHERV] = {"neighbor_allgatherv", .varying = true, .has_graph = true},
    [MV2_NEIGHBOR_ALLTOALL] = {"neighbor_alltoall", .sized = true, .has_graph = true},
    [MV2_NEIGHBOR_ALLTOALLV] = {"neighbor_alltoallv", .varying = true, .has_graph = true},
    [MV2_NEIGHBOR_ALLTOALLW] = {"neighbor_alltoallw", .varying = true, .has_graph = true},
};

static mv2_blocks_t only(mv2_span_t block)
{
    return (mv2_blocks_t){.first = block};
}

/* The one-block side, beside a side that has every rank's. */
static mv2_blocks_t own_side(const mv2_call_t *call, const mv2_blocks_t *all, mv2_rank_t rank,
                             mv2_buffer_t buffer)
{
    const mv2_span_t own = mv2_block(all, rank);
    return only(call->in_place ? own : mv2_span(buffer, 0, own.length));
}

static uint64_t total_length(const mv2_blocks_t *blocks, mv2_rank_t count)
{
    if (blocks->extents == NULL) {
        return blocks->first.length * count;
    }
    uint64_t total = 0;
    for (mv2_rank_t index = 0; index < count; index++) {
        total += blocks->extents[index].length;
    }
    return total;
}

mv2_call_t mv2_call_from(const mv2_request_t *request, const mv2_group_t *team)
{
    const bool is_root = team->rank == request->root;
    const mv2_collective_traits_t *traits = &mv2_collectives[request->collective];
    const mv2_blocks_t absent = only(mv2_nothing());
    mv2_call_t call = {
        .collective = request->collective,
        .root = request->root,
        .bytes = traits->sized ? request->block : 0,
        .element = request->element,
        .in_place = request->in_place && traits->has_in_place && (is_root || !traits->rooted),
        .commutative = request->commutative,
        .src = {mv2_span(MV2_SRC, 0, request->block), request->src_blocks},
        .dst = {mv2_span(MV2_DST, 0, request->block), request->dst_blocks},
        .graph = request->graph,
    };

    switch (call.collective) {
    case MV2_BCAST:
        call.dst = call.src;
        break;
    case MV2_ALLREDUCE:
    case MV2_ALLTOALL:
    case MV2_ALLTOALLV:
    case MV2_ALLTOALLW:
    case MV2_SCAN:
    case MV2_EXSCAN:
        call.src = call.in_place ? call.dst : call.src;
        break;
    case MV2_REDUCE:
        call.src = call.in_place ? call.dst : call.src;
        call.dst = is_root ? call.dst : absent;
        break;
    case MV2_ALLGATHERV:
        call.bytes = total_length(&call.dst, team->size);
        call.src = own_side(&call, &call.dst, team->rank, MV2_SRC);
        break;
    case MV2_ALLGATHER:
        call.src = own_side(&call, &call.dst, team->rank, MV2_SRC);
        break;
    case MV2_GATHER:
    case MV2_GATHERV:
        call.src = call.in_place ? own_side(&call, &call.dst, team->rank, MV2_SRC) : call.src;
        call.dst = is_root ? call.dst : absent;
        break;
    case MV2_SCATTER:
    case MV2_SCATTERV:
        call.dst = call.in_place ? own_side(&call, &call.src, team->rank, MV2_DST) : call.dst;
        call.src = is_root ? call.src : absent;
        break;
    case MV2_REDUCE_SCATTER:
    case MV2_REDUCE_SCATTERV:
        call.src.first.buffer = call.in_place ? MV2_DST : MV2_SRC;
        call.bytes = total_length(&call.src, team->size);
        call.dst = own_side(&call, &call.src, team->rank, MV2_DST);
        break;
    case MV2_BARRIER:
    case MV2_FANIN:
    case MV2_FANOUT:
        call.src = call.dst = absent;
        break;
    default:
        break;
    }
    return call;
}
