#include "algos/fanout.h"

#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"

static void fan_out(mv2_builder_t *plan, mv2_tree_t tree)
{
    const mv2_virtual_ranks_t *vranks = &tree.vranks;
    if (mv2_has_parent(&tree)) {
        mv2_recv_signal(plan, vranks->group, mv2_vrank_member(vranks, tree.parent));
    }
    mv2_wait(plan);
    for (mv2_rank_t index = tree.children; index-- > 0;) {
        mv2_send_signal(plan, vranks->group,
                        mv2_vrank_member(vranks, mv2_tree_child(&tree, index).vrank));
    }
}

static void fanout_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_out(plan, mv2_flat_tree(&stage->group, call->root));
}

const mv2_algorithm_t mv2_fanout_direct_row = {
    .name = "direct",
    .roles = MV2_ROLE_FLAT,
    .summary = "the root signals all",
    .cost = "alpha",
    .build = fanout_direct,
};

void mv2_fanout_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_out(plan, mv2_rooted_tree(&stage->group, call->root, stage->radix));
}

const mv2_algorithm_t mv2_fanout_knomial_row = {
    .name = "knomial",
    .roles = MV2_ROLE_FLAT,
    .radix = 4,
    .summary = "signals down a k-nomial tree",
    .cost = "log_k p alpha",
    .build = mv2_fanout_knomial,
};
