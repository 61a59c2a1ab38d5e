/* In the round of width w, a member and the one w across swap the totals of their aligned runs of w
 * members, and the upper adds the lower's to its prefix. A total is of use only to a member w
 * further up, so none is sent or formed where there is no such member. */
#include "algos/scan/prefix.h"

typedef struct {
    const mv2_group_t *group;
    mv2_span_t dst;
    mv2_span_t prefix; /* empty until an exscan has one */
    mv2_span_t total;
    mv2_span_t rooms[2]; /* in scratch, and empty until they are needed */
} sums_t;

static mv2_span_t room_besides(mv2_builder_t *plan, sums_t *sums, mv2_span_t taken)
{
    const bool first_is_taken = sums->rooms[0].length > 0 && mv2_same_place(sums->rooms[0], taken);
    mv2_span_t *room = &sums->rooms[first_is_taken];
    if (room->length == 0) {
        *room = mv2_scratch(plan, sums->dst.length);
    }
    return *room;
}

static bool needs_total(const mv2_group_t *group, mv2_rank_t width)
{
    return group->rank + width < group->size;
}

static void add_upper_run(mv2_builder_t *plan, sums_t *sums, mv2_rank_t width)
{
    const mv2_span_t target = room_besides(plan, sums, sums->total);
    mv2_recv_reduce(plan, sums->group, sums->group->rank + width, target, sums->total,
                    MV2_OWN_FIRST);
    sums->total = target;
}

static void add_lower_run(mv2_builder_t *plan, sums_t *sums, mv2_rank_t width)
{
    const mv2_group_t *group = sums->group;
    const bool has_prefix = sums->prefix.length > 0;
    const bool keeps_total = needs_total(group, 2 * width);
    const bool dst_is_free = !needs_total(group, width) || !mv2_same_place(sums->total, sums->dst);

    if (has_prefix && dst_is_free && !keeps_total) {
        mv2_recv_reduce(plan, group, group->rank - width, sums->dst, sums->prefix, MV2_PEER_FIRST);
        return;
    }
    const mv2_span_t inbox =
        dst_is_free && !has_prefix ? sums->dst : room_besides(plan, sums, sums->total);
    mv2_recv(plan, group, group->rank - width, inbox);
    mv2_wait(plan);
    if (keeps_total) {
        const mv2_span_t target = room_besides(plan, sums, inbox);
        mv2_reduce(plan, target, inbox, sums->total);
        sums->total = target;
    }
    if (has_prefix) {
        mv2_reduce(plan, sums->dst, inbox, sums->prefix);
    } else {
        mv2_copy(plan, sums->dst, inbox);
    }
}

static void scan_recursive_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                    const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    sums_t sums = {.group = group,
                   .dst = mv2_dst(call),
                   .prefix = mv2_is_inclusive(call) ? mv2_src(call) : mv2_nothing(),
                   .total = mv2_src(call)};

    for (mv2_rank_t width = 1; width < group->size; width *= 2) {
        mv2_wait(plan);
        if (needs_total(group, width)) {
            mv2_send(plan, group, group->rank ^ width, sums.total);
        }
        if (group->rank & width) {
            add_lower_run(plan, &sums, width);
            sums.prefix = sums.dst;
        } else if (needs_total(group, 2 * width)) {
            add_upper_run(plan, &sums, width);
        }
    }
    if (group->rank == 0 && mv2_is_inclusive(call)) {
        mv2_copy(plan, sums.dst, mv2_src(call));
    }
}

const mv2_algorithm_t mv2_scan_recursive_doubling_row = {
    .name = "recursive_doubling",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .canonical = true,
    .summary = "swap the totals of runs at doubling distances, and add those from below",
    .cost = "log p (alpha + n beta)",
    .build = scan_recursive_doubling,
};

/* Not canonical: the earlier nodes are summed before they are added to the prefix in the node. */
const mv2_algorithm_t mv2_scan_p2p_row = {
    .name = "p2p",
    .roles = MV2_ROLE_INTRA,
    .summary = "recursive doubling, and the last rank publishes the earlier nodes' sum",
    .cost = "(1 + log p)(alpha + n beta)",
    .build = scan_recursive_doubling,
};
