#include "algos/fanin.h"

#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"

static void fan_in(mv2_builder_t *plan, mv2_tree_t tree)
{
    const mv2_virtual_ranks_t *vranks = &tree.vranks;
    for (mv2_rank_t index = 0; index < tree.children; index++) {
        mv2_recv_signal(plan, vranks->group,
                        mv2_vrank_member(vranks, mv2_tree_child(&tree, index).vrank));
    }
    mv2_wait(plan);
    if (mv2_has_parent(&tree)) {
        mv2_send_signal(plan, vranks->group, mv2_vrank_member(vranks, tree.parent));
    }
}

static void fanin_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_in(plan, mv2_flat_tree(&stage->group, call->root));
}

const mv2_algorithm_t mv2_fanin_direct_row = {
    .name = "direct",
    .roles = MV2_ROLE_FLAT,
    .summary = "all signal the root",
    .cost = "alpha",
    .build = fanin_direct,
};

void mv2_fanin_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    fan_in(plan, mv2_rooted_tree(&stage->group, call->root, stage->radix));
}

const mv2_algorithm_t mv2_fanin_knomial_row = {
    .name = "knomial",
    .roles = MV2_ROLE_FLAT,
    .radix = 4,
    .summary = "signals up a k-nomial tree",
    .cost = "log_k p alpha",
    .build = mv2_fanin_knomial,
};
