/* The whole message goes down a tree. */
#include "algos/patterns/tree.h"
#include "algos/hierarchy/stage.h"

static void bcast_binomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, MV2_BINOMIAL);
    mv2_tree_bcast(plan, &tree, mv2_src(call));
}

const mv2_algorithm_t mv2_bcast_binomial_row = {
    .name = "binomial",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "the whole message down a binomial tree",
    .cost = "log p (alpha + n beta)",
    .build = bcast_binomial,
};

static void bcast_knomial(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_rooted_tree(&stage->group, call->root, stage->radix);
    mv2_tree_bcast(plan, &tree, mv2_src(call));
}

const mv2_algorithm_t mv2_bcast_knomial_row = {
    .name = "knomial",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS | MV2_ROLE_INTRA,
    .radix = 4,
    .summary = "the whole message down a k-nomial tree",
    .cost = "log_k p (alpha + (k-1) n beta)",
    .build = bcast_knomial,
};

static void bcast_direct(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_tree_t tree = mv2_flat_tree(&stage->group, call->root);
    mv2_tree_bcast(plan, &tree, mv2_src(call));
}

const mv2_algorithm_t mv2_bcast_direct_row = {
    .name = "direct",
    .roles = MV2_ROLE_FLAT,
    .summary = "the root sends to all",
    .cost = "alpha + (p-1) n beta",
    .build = bcast_direct,
};
