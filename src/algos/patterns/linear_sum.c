#include "algos/patterns/linear_sum.h"

#include "algos/patterns/runs.h"
#include "algos/patterns/segments.h"
#include "base/numbers.h"

/* What a member sends to `peer`: that one's part, or with no parts the whole of its input. */
static mv2_span_t input_for(const mv2_call_t *call, const mv2_parts_t *parts, mv2_rank_t peer)
{
    return parts != NULL ? mv2_parts_at(parts, peer) : mv2_src(call);
}

/* The peers' vectors lie in the windows in rank order. */
static mv2_span_t operand_of(const mv2_builder_t *plan, const mv2_group_t *group,
                             const mv2_windows_t *windows, mv2_rank_t member)
{
    return member == group->rank ? mv2_current(plan, windows->vector)
                                 : mv2_window(plan, windows, member - (member > group->rank));
}

/* Returns where the sum of a run is: in the window of its first member that has one, or for all
 * members in `result`. */
static mv2_span_t sum_run(mv2_builder_t *plan, const mv2_group_t *group,
                          const mv2_windows_t *windows, mv2_rank_run_t run, mv2_span_t result)
{
    if (run.count == 1) {
        return operand_of(plan, group, windows, run.first);
    }
    const mv2_rank_t half = mv2_floor_power_of_two(run.count - 1);
    const mv2_span_t left =
        sum_run(plan, group, windows, (mv2_rank_run_t){run.first, half}, result);
    const mv2_span_t right =
        sum_run(plan, group, windows, (mv2_rank_run_t){run.first + half, run.count - half}, result);
    const mv2_span_t target =
        run.count == group->size
            ? result
            : operand_of(plan, group, windows, run.first + (run.first == group->rank));
    mv2_reduce(plan, target, left, right);
    return target;
}

void mv2_combine_linearly(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call,
                          const mv2_parts_t *parts, mv2_span_t result)
{
    const mv2_rank_t peers = group->size - 1;
    const uint64_t segment = mv2_whole_units(MV2_WINDOW_BUDGET / peers, call->element);
    const mv2_windows_t windows =
        mv2_windows(plan, peers, input_for(call, parts, group->rank), segment);
    const mv2_span_t longest =
        parts != NULL ? mv2_parts_longest(parts, group->size) : mv2_src(call);

    mv2_begin_segments(plan, longest.length, segment);
    for (mv2_rank_t hops = 1; hops <= peers; hops++) {
        const mv2_rank_t peer = mv2_rank_ahead(group, hops);
        mv2_send(plan, group, peer, mv2_current(plan, input_for(call, parts, peer)));
    }
    for (mv2_rank_t hops = 1; hops <= peers; hops++) {
        const mv2_rank_t peer = mv2_rank_behind(group, hops);
        mv2_recv(plan, group, peer, operand_of(plan, group, &windows, peer));
    }
    mv2_wait(plan);
    sum_run(plan, group, &windows, (mv2_rank_run_t){0, group->size}, mv2_current(plan, result));
    mv2_end_segments(plan);
}

bool mv2_is_pair(const mv2_stage_t *stage)
{
    return stage->group.size <= 2;
}
