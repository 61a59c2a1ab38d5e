#include "algos/bcast/numa.h"

#include "algos/hierarchy/numa_domains.h"
#include "algos/patterns/segments.h"

static void spread(mv2_builder_t *plan, const mv2_numa_domains_t *node, mv2_span_t data)
{
    const mv2_group_t *group = &node->stage->group;
    const mv2_rank_t rank = node->team.rank;
    if (mv2_numa_head_for(node, rank) != rank) {
        mv2_take(plan, &node->team, mv2_numa_head_for(node, rank), data);
        return;
    }
    if (rank != node->root) {
        mv2_recv(plan, &node->team, node->root, data);
        mv2_wait(plan);
    }
    for (mv2_rank_t index = 0; rank == node->root && index < group->size; index++) {
        if (mv2_numa_is_other_head(node, mv2_member(group, index))) {
            mv2_send(plan, group, index, data);
        }
    }
    const mv2_group_t domain = mv2_numa_domain_of(node, rank);
    mv2_publish(plan, &domain, data);
}

void mv2_bcast_numa(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_numa_domains_t node = mv2_numa_domains_of(stage, call);
    const mv2_span_t data = mv2_src(call);
    if (plan->in_segments) { /* A pipelined bcast has cut the message already. */
        spread(plan, &node, data);
    } else if (stage->group.size > 1) {
        mv2_begin_segments(plan, data.length, MV2_PUBLISHED_SEGMENT);
        spread(plan, &node, mv2_current(plan, data));
        mv2_wait(plan);
        mv2_end_segments(plan);
    }
}

const mv2_algorithm_t mv2_bcast_numa_row = {
    .name = "numa",
    .roles = MV2_ROLE_INTRA,
    .summary = "the root sends segments of 8 KiB to each NUMA domain, which publishes them",
    .cost = "(1 + s) alpha + d n beta",
    .build = mv2_bcast_numa,
};
