#include "algos/patterns/segments.h"
#include "algos/scan/prefix.h"

static void scan_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    if (group->size <= 2) { /* The same message, without a window. */
        mv2_scan_chain(plan, stage, call);
        return;
    }
    const uint64_t segment = mv2_whole_units(MV2_WINDOW_BUDGET / (group->size - 1), call->element);
    const mv2_windows_t windows = mv2_windows(plan, group->rank, mv2_src(call), segment);

    mv2_begin_segments(plan, mv2_src(call).length, segment);
    const mv2_span_t own = mv2_current(plan, mv2_src(call));
    const mv2_span_t result = mv2_current(plan, mv2_dst(call));
    for (mv2_rank_t peer = group->rank + 1; peer < group->size; peer++) {
        mv2_send(plan, group, peer, own);
    }
    for (mv2_rank_t peer = 0; peer < group->rank; peer++) {
        mv2_recv(plan, group, peer, mv2_window(plan, &windows, peer));
    }
    mv2_wait(plan);
    if (mv2_is_inclusive(call) || group->rank > 0) {
        mv2_rank_t first = group->rank - !mv2_is_inclusive(call);
        mv2_span_t sum = mv2_is_inclusive(call) ? own : mv2_window(plan, &windows, first);
        for (; first > 0; sum = result) {
            mv2_reduce(plan, result, mv2_window(plan, &windows, --first), sum);
        }
        mv2_copy(plan, result, sum);
    }
    mv2_end_segments(plan);
}

const mv2_algorithm_t mv2_scan_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS | MV2_ROLE_INTRA,
    .summary = "send to all higher ranks at once, and combine what the lower send",
    .cost = "alpha + (p-1) n beta",
    .build = scan_linear,
};
