#include "algos/patterns/exchange.h"

#include "algos/patterns/parts.h"
#include "base/numbers.h"

enum { STEPS_PER_BATCH = 4 };

typedef mv2_rank_t peer_at_t(const mv2_group_t *group, mv2_rank_t step);

typedef struct {
    peer_at_t *to, *from;
    mv2_rank_t batch;
} schedule_t;

static mv2_rank_t rank_across(const mv2_group_t *group, mv2_rank_t step)
{
    return group->rank ^ step;
}

static bool is_alltoall(const mv2_call_t *call)
{
    return call->collective == MV2_ALLTOALL || mv2_lender_of(call->collective) == MV2_ALLTOALLV;
}

static mv2_span_t block_for(const mv2_call_t *call, mv2_rank_t peer)
{
    return is_alltoall(call) ? mv2_src_block(call, peer) : mv2_src(call);
}

/* Copies the outgoing blocks to scratch, in the order in which they are sent. */
static mv2_span_t set_aside(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call,
                            peer_at_t *to)
{
    uint64_t total = 0;
    for (mv2_rank_t step = 1; step < group->size; step++) {
        total += block_for(call, to(group, step)).length;
    }
    const mv2_span_t aside = mv2_scratch(plan, total);
    mv2_span_t rest = aside;
    for (mv2_rank_t step = 1; step < group->size; step++) {
        const mv2_span_t block = block_for(call, to(group, step));
        mv2_copy(plan, mv2_cut_front(&rest, block.length), block);
    }
    return aside;
}

static void exchange(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call,
                     schedule_t schedule)
{
    const bool overwrites_input = call->in_place && is_alltoall(call);
    mv2_span_t aside = overwrites_input ? set_aside(plan, group, call, schedule.to) : mv2_nothing();
    const mv2_rank_t ranks = group->size;
    mv2_rank_t first = 1;
    do {
        const mv2_rank_t end = (mv2_rank_t)mv2_min((uint64_t)first + schedule.batch, ranks);
        for (mv2_rank_t step = first; step < end; step++) {
            const mv2_rank_t peer = schedule.to(group, step);
            const mv2_span_t block = block_for(call, peer);
            mv2_send(plan, group, peer,
                     overwrites_input ? mv2_cut_front(&aside, block.length) : block);
        }
        for (mv2_rank_t step = first; step < end; step++) {
            const mv2_rank_t peer = schedule.from(group, step);
            mv2_recv(plan, group, peer, mv2_dst_block(call, peer));
        }
        if (first == 1) {
            mv2_copy(plan, mv2_dst_block(call, group->rank), block_for(call, group->rank));
        }
        mv2_wait(plan);
        first = end;
    } while (first < ranks);
}

void mv2_exchange_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    exchange(plan, group, call, (schedule_t){mv2_rank_ahead, mv2_rank_behind, group->size});
}

void mv2_exchange_shifted(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    exchange(plan, &stage->group, call, (schedule_t){mv2_rank_ahead, mv2_rank_behind, 1});
}

void mv2_exchange_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    if (mv2_is_power_of_two(stage->group.size)) {
        exchange(plan, &stage->group, call, (schedule_t){rank_across, rank_across, 1});
    } else {
        mv2_exchange_shifted(plan, stage, call);
    }
}

void mv2_exchange_batched(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    exchange(plan, &stage->group, call,
             (schedule_t){mv2_rank_behind, mv2_rank_ahead, STEPS_PER_BATCH});
}
