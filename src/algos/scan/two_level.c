/* A scan in each node leaves the node's total with its last rank. These ranks run an exscan, and
 * each publishes the sum of the nodes before its own. */
#include "algos/bcast/shmem.h"
#include "algos/patterns/extents.h"
#include "algos/scan/prefix.h"

static void sum_earlier_nodes(mv2_builder_t *plan, const mv2_levels_t *levels,
                              const mv2_call_t *call, mv2_span_t total, mv2_span_t earlier)
{
    const mv2_topology_t *topology = levels->topology;
    mv2_rank_t *lasts = mv2_new_array(plan, topology->nodes, sizeof *lasts);
    for (mv2_rank_t node = 0; lasts != NULL && node < topology->nodes; node++) {
        lasts[node] = mv2_rank_at(topology, node, mv2_node_size(topology, node) - 1);
    }
    mv2_stage_t stage = levels->leaders;
    stage.group.members = lasts;
    mv2_call_t among_nodes = mv2_subcall(call, 0, total, earlier);
    among_nodes.collective = MV2_EXSCAN;
    mv2_run_stage(plan, &stage, &among_nodes);
    free(lasts);
}

static void run_in_node(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    const uint64_t level = mv2_scratch_level(plan);
    mv2_run_stage(plan, &levels->node, call);
    mv2_scratch_drop_to(plan, level);
}

/* Returns where the node's total is, on a rank that `gives` it. */
static mv2_span_t scan_node(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call,
                            bool gives)
{
    if (mv2_is_inclusive(call) || !gives || levels->node.group.size == 1) {
        run_in_node(plan, levels, call);
        return mv2_is_inclusive(call) ? mv2_dst(call) : mv2_src(call);
    }
    const mv2_span_t total = mv2_scratch(plan, mv2_src(call).length);
    const mv2_span_t own = call->in_place ? total : mv2_src(call);
    mv2_copy(plan, own, mv2_src(call));
    run_in_node(plan, levels, call);
    mv2_reduce(plan, total, mv2_dst(call), own);
    return total;
}

static void scan_two_level(mv2_builder_t *plan, const mv2_levels_t *levels, const mv2_call_t *call)
{
    const mv2_group_t *node = &levels->node.group, *nodes = &levels->leaders.group;
    const bool is_last = node->rank + 1 == node->size;
    const bool has_prefix = mv2_is_inclusive(call) || node->rank > 0;
    const mv2_span_t total =
        scan_node(plan, levels, call, is_last && nodes->rank + 1 < nodes->size);
    const mv2_span_t earlier =
        has_prefix && nodes->rank > 0 ? mv2_scratch(plan, total.length) : mv2_dst(call);

    if (is_last) {
        sum_earlier_nodes(plan, levels, call, total, earlier);
    }
    if (nodes->rank > 0) {
        const mv2_call_t in_node = mv2_subcall(call, node->size - 1, earlier, earlier);
        mv2_bcast_shmem(plan, &levels->node, &in_node);
        if (has_prefix) {
            mv2_reduce(plan, mv2_dst(call), earlier, mv2_dst(call));
        }
    }
}

/* Which ranks a prefix holds goes by their order, even if the operation is commutative. */
const mv2_two_level_t mv2_scan_two_level_form = {
    .needs = MV2_NEEDS_BLOCKED,
    .substitute = "recursive_doubling",
    .default_intra = "p2p",
    .build_levels = scan_two_level,
};
