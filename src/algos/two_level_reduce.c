/* Reductions in each node, then among the leaders. Any placement will do. */
#include "algos/algorithms.h"

/* Returns where a leader has its node's vector: in `room`, unless the leader is alone. Other ranks
 * may offer room too. */
static mv2_span_t reduce_in_node(mv2_builder_t *plan, const mv2_levels_t *levels,
                                 const mv2_call_t *call, mv2_span_t room)
{
    if (levels->node.group.size == 1) {
        return mv2_src(call);
    }
    const mv2_call_t in_node = mv2_subcall(call, 0, mv2_src(call), room);
    mv2_run_stage(plan, &levels->node, &in_node);
    return room;
}

void mv2_allreduce_two_level(mv2_builder_t *plan, const mv2_levels_t *levels,
                             const mv2_call_t *call)
{
    const mv2_span_t result = mv2_dst(call);
    const mv2_span_t partial = reduce_in_node(plan, levels, call, result);
    if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders = mv2_subcall(call, 0, partial, result);
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    const mv2_call_t in_node = mv2_subcall(call, 0, result, result);
    mv2_bcast_shmem(plan, &levels->node, &in_node);
}

void mv2_reduce_two_level(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    if (levels->topology->nodes == 1) {
        mv2_run_stage(plan, &levels->node, call);
        return;
    }
    const bool is_root = levels->team.rank == call->root;
    const bool collects = mv2_is_leader(levels) && levels->node.group.size > 1;
    const mv2_span_t room =
        collects && !is_root ? mv2_scratch(plan, mv2_src(call).length) : mv2_dst(call);
    const mv2_span_t partial = reduce_in_node(plan, levels, call, room);

    if (mv2_is_leader(levels)) {
        const mv2_call_t among_leaders =
            mv2_subcall(call, levels->topology->node_of[call->root], partial, room);
        mv2_run_stage(plan, &levels->leaders, &among_leaders);
    }
    mv2_hand_over(plan, levels, mv2_leader_of(levels, call->root), call->root, room);
}
