#include "algos/bcast/shmem.h"

#include "algos/patterns/segments.h"

static void share(mv2_builder_t *plan, const mv2_group_t *group, mv2_rank_t root, mv2_span_t data)
{
    if (group->rank == root) {
        mv2_publish(plan, group, data);
    } else {
        mv2_take(plan, group, root, data);
    }
}

void mv2_bcast_shmem(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_span_t data = mv2_src(call);
    if (plan->in_segments) { /* A pipelined bcast has cut the message already. */
        share(plan, &stage->group, call->root, data);
    } else if (stage->group.size > 1) {
        mv2_begin_segments(plan, data.length, MV2_PUBLISHED_SEGMENT);
        share(plan, &stage->group, call->root, mv2_current(plan, data));
        mv2_wait(plan);
        mv2_end_segments(plan);
    }
}

const mv2_algorithm_t mv2_bcast_shmem_row = {
    .name = "shmem",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_INTRA,
    .summary = "the root publishes segments of 8 KiB, and all others take them",
    .cost = "s alpha + n beta",
    .build = mv2_bcast_shmem,
};
