#include "algos/hierarchy/stage.h"
#include "algos/patterns/segments.h"
#include "base/numbers.h"

#define SWAP_SEGMENT (256 * MV2_KIB)

/* Members i and j swap in turn (i + j) mod p, so that the pairs of one turn are disjoint. */
static void alltoall_inplace(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    uint64_t longest = 0;
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        longest = mv2_max(longest, mv2_dst_block(call, mv2_rank_ahead(group, hops)).length);
    }
    const mv2_span_t window = mv2_scratch(plan, mv2_min(longest, SWAP_SEGMENT));

    for (mv2_rank_t turn = 0; turn < group->size; turn++) {
        const mv2_rank_t peer = (turn + group->size - group->rank) % group->size;
        const mv2_span_t block = mv2_dst_block(call, peer);
        if (peer != group->rank) {
            mv2_begin_segments(plan, block.length, SWAP_SEGMENT);
            const mv2_span_t outgoing = mv2_current_in(plan, window, block);
            mv2_copy(plan, outgoing, mv2_current(plan, block));
            mv2_send(plan, group, peer, outgoing);
            mv2_recv(plan, group, peer, mv2_current(plan, block));
            mv2_wait(plan);
            mv2_end_segments(plan);
        }
    }
}

const mv2_algorithm_t mv2_alltoall_inplace_row = {
    .name = "inplace",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_IN_PLACE,
    .substitute = "pairwise",
    .summary = "each pair swaps its blocks, in segments",
    .cost = "p (s alpha + n beta)",
    .build = alltoall_inplace,
};

const mv2_algorithm_t mv2_alltoallv_inplace_row = {
    .name = "inplace",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_IN_PLACE,
    .substitute = "pairwise",
    .summary = "each pair swaps its blocks, in segments",
    .cost = "p (s alpha + n beta)",
    .build = alltoall_inplace,
};
