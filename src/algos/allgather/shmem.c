/* Every member publishes its block, so that in a node it is written once for all readers. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/segments.h"

typedef struct {
    const mv2_call_t *call;
    uint32_t lanes, lane;
} share_t;

static mv2_span_t share_of(const share_t *share, mv2_span_t block)
{
    return mv2_lane_share(block, MV2_PUBLISHED_SEGMENT, share->lanes, share->lane);
}

static mv2_span_t longest_share(const mv2_group_t *group, const share_t *share)
{
    mv2_span_t longest = mv2_nothing();
    for (mv2_rank_t member = 0; member < group->size; member++) {
        const mv2_span_t span = share_of(share, mv2_dst_block(share->call, member));
        longest = span.length > longest.length ? span : longest;
    }
    return longest;
}

static void exchange_shares(mv2_builder_t *plan, const mv2_group_t *group, const share_t *share)
{
    mv2_begin_segments(plan, longest_share(group, share).length, MV2_PUBLISHED_SEGMENT);
    const mv2_span_t own = mv2_current(plan, share_of(share, mv2_src(share->call)));
    mv2_publish(plan, group, own);
    for (mv2_rank_t step = 0; step < group->size; step++) {
        const mv2_rank_t member = mv2_rank_behind(group, step);
        const mv2_span_t target =
            mv2_current(plan, share_of(share, mv2_dst_block(share->call, member)));
        if (step == 0) {
            mv2_copy(plan, target, own);
        } else {
            mv2_take(plan, group, member, target);
        }
    }
    mv2_wait(plan);
    mv2_end_segments(plan);
}

/* Each lane has a segment under way, so that members need not keep in step. */
static void allgather_shmem(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    share_t share = {call, .lanes = 1};
    const mv2_span_t longest_block = longest_share(&stage->group, &share);
    share.lanes = mv2_lanes_for(longest_block, MV2_PUBLISHED_SEGMENT, MV2_MAX_LANES);
    for (; share.lane < share.lanes; share.lane++) {
        if (share.lane > 0) {
            mv2_next_lane(plan);
        }
        exchange_shares(plan, &stage->group, &share);
    }
}

const mv2_algorithm_t mv2_allgather_shmem_row = {
    .name = "shmem",
    .roles = MV2_ROLE_FLAT,
    .summary = "each rank publishes segments of 8 KiB, and takes all the others'",
    .cost = "s alpha / 8 + p n beta",
    .build = allgather_shmem,
};

const mv2_algorithm_t mv2_allgatherv_shmem_row = {
    .name = "shmem",
    .roles = MV2_ROLE_FLAT,
    .whole_blocks = true,
    .longest_whole = MV2_PUBLISHED_SEGMENT,
    .summary = "each rank publishes segments of 8 KiB, and takes all the others'",
    .cost = "s alpha / 8 + p n beta",
    .build = allgather_shmem,
};
