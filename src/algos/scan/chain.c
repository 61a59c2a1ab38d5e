/* Scans whose sum goes along the line of members. */
#include "algos/scan/prefix.h"
#include "base/numbers.h"

static void scan_link(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call)
{
    mv2_recv_reduce(plan, group, group->rank - 1, mv2_dst(call), mv2_src(call), MV2_PEER_FIRST);
    if (group->rank + 1 < group->size) {
        mv2_wait(plan);
        mv2_send(plan, group, group->rank + 1, mv2_dst(call));
    }
}

static void exscan_link(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call)
{
    if (group->rank + 1 == group->size) {
        mv2_recv(plan, group, group->rank - 1, mv2_dst(call));
        return;
    }
    const mv2_span_t onward = mv2_scratch(plan, mv2_src(call).length);
    const mv2_span_t own = mv2_same_place(mv2_src(call), mv2_dst(call)) ? onward : mv2_src(call);
    mv2_copy(plan, own, mv2_src(call));
    mv2_recv(plan, group, group->rank - 1, mv2_dst(call));
    mv2_wait(plan);
    mv2_reduce(plan, onward, mv2_dst(call), own);
    mv2_send(plan, group, group->rank + 1, onward);
}

void mv2_scan_chain(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    if (group->rank > 0) {
        (mv2_is_inclusive(call) ? scan_link : exscan_link)(plan, group, call);
        return;
    }
    if (group->size > 1) {
        mv2_send(plan, group, 1, mv2_src(call));
    }
    if (mv2_is_inclusive(call)) {
        mv2_copy(plan, mv2_dst(call), mv2_src(call));
    }
}

const mv2_algorithm_t mv2_scan_chain_row = {
    .name = "chain",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS | MV2_ROLE_INTRA,
    .summary = "each rank adds its vector, and sends the sum to the next",
    .cost = "(p-1)(alpha + n beta)",
    .build = mv2_scan_chain,
};

const mv2_algorithm_t mv2_scan_pipelined_chain_row = {
    .name = "pipelined_chain",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .segment = 32 * MV2_KIB,
    .summary = "a chain, on four segments at a time",
    .cost = "(p-2 + s)(alpha + n beta / s)",
    .build = mv2_scan_chain,
};
