#include "algos/fanin.h"
#include "algos/fanout.h"
#include "algos/hierarchy/stage.h"
#include "base/numbers.h"

static void shift_signal(mv2_builder_t *plan, const mv2_group_t *group, mv2_rank_t to,
                         mv2_rank_t from)
{
    mv2_send_signal(plan, group, to);
    mv2_recv_signal(plan, group, from);
}

/* Members beyond the largest power of two report to one within it, who releases them later. */
static void barrier_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t core = mv2_floor_power_of_two(group->size);
    const mv2_rank_t mate = group->rank ^ core;

    if (group->rank >= core) {
        shift_signal(plan, group, mate, mate);
        return;
    }
    if (mate < group->size) {
        mv2_recv_signal(plan, group, mate);
        mv2_wait(plan);
    }
    for (mv2_rank_t width = 1; width < core; width *= 2) {
        shift_signal(plan, group, group->rank ^ width, group->rank ^ width);
        mv2_wait(plan);
    }
    if (mate < group->size) {
        mv2_send_signal(plan, group, mate);
    }
}

const mv2_algorithm_t mv2_barrier_pairwise_row = {
    .name = "pairwise",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "recursive doubling; surplus ranks report and are released",
    .cost = "log p alpha",
    .build = barrier_pairwise,
};

/* After the round at distance d, a member has heard from the 2d - 1 before it. */
static void barrier_dissemination(mv2_builder_t *plan, const mv2_stage_t *stage,
                                  const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    for (mv2_rank_t hops = 1; hops < group->size; hops *= 2) {
        shift_signal(plan, group, mv2_rank_ahead(group, hops), mv2_rank_behind(group, hops));
        mv2_wait(plan);
    }
}

const mv2_algorithm_t mv2_barrier_dissemination_row = {
    .name = "dissemination",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "signal the rank 2^i ahead",
    .cost = "log p alpha",
    .build = barrier_dissemination,
};

static void barrier_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    (void)call;
    const mv2_group_t *group = &stage->group;
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        mv2_send_signal(plan, group, mv2_rank_ahead(group, hops));
    }
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        mv2_recv_signal(plan, group, mv2_rank_behind(group, hops));
    }
}

const mv2_algorithm_t mv2_barrier_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "signal all at once",
    .cost = "alpha",
    .build = barrier_linear,
};

static void barrier_two_level(mv2_builder_t *plan, const mv2_levels_t *levels,
                              const mv2_call_t *call)
{
    const mv2_call_t at_leader = mv2_subcall(call, 0, mv2_nothing(), mv2_nothing());
    mv2_run_stage(plan, &levels->node, &at_leader);
    if (mv2_is_leader(levels)) {
        mv2_run_stage(plan, &levels->leaders, call);
    }
    mv2_fanout_knomial(plan, &levels->node, &at_leader);
}

const mv2_two_level_t mv2_barrier_two_level_form = {
    .default_intra = "knomial",
    .build_levels = barrier_two_level,
};

const mv2_algorithm_t mv2_barrier_knomial_row = {
    .name = "knomial",
    .roles = MV2_ROLE_INTRA,
    .radix = 8,
    .summary = "signals up a k-nomial tree to the leader, and later down it",
    .cost = "2 log_k p alpha",
    .build = mv2_fanin_knomial,
};
