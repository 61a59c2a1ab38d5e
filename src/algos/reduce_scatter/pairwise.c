/* Reduce-scatters that send each block straight to its owner, one at a time. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/doubling.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"
#include "algos/patterns/segments.h"
#include "algos/patterns/virtual_ranks.h"
#include "base/numbers.h"

#define PAIRWISE_SEGMENT (256 * MV2_KIB)

static void reduce_scatter_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage,
                                    const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_parts_t blocks = mv2_parts_packed(&call->src, group->size);

    mv2_begin_segments(plan, mv2_parts_longest(&blocks, group->size).length,
                       mv2_whole_units(MV2_LONGEST_OPERAND, call->element));
    const mv2_span_t result = mv2_current(plan, mv2_dst(call));
    mv2_span_t partial = mv2_current(plan, mv2_src_block(call, group->rank));
    for (mv2_rank_t hops = 1; hops < group->size; hops++) {
        const mv2_rank_t owner = mv2_rank_ahead(group, hops);
        mv2_send(plan, group, owner, mv2_current(plan, mv2_src_block(call, owner)));
        mv2_recv_reduce(plan, group, mv2_rank_behind(group, hops), result, partial, MV2_OWN_FIRST);
        mv2_wait(plan);
        partial = result;
    }
    mv2_copy(plan, result, partial);
    mv2_end_segments(plan);
}

const mv2_algorithm_t mv2_reduce_scatter_pairwise_row = {
    .name = "pairwise",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .needs = MV2_NEEDS_COMMUTATIVE,
    .substitute = "noncommutative",
    .whole_blocks = true,
    .longest_whole = MV2_LONGEST_OPERAND / 2, /* a segment of whole elements is no shorter */
    .summary = "send each block to its owner, one at a time",
    .cost = "(p-1)(alpha + n beta)",
    .build = reduce_scatter_pairwise,
};

typedef struct {
    mv2_virtual_ranks_t vranks;
    const mv2_call_t *call;
    mv2_windows_t windows; /* one for each level of the tree */
} pairwise_t;

static void send_block(mv2_builder_t *plan, const pairwise_t *job, mv2_rank_t owner)
{
    mv2_vrank_send(plan, &job->vranks, owner, mv2_current(plan, mv2_src_block(job->call, owner)));
}

/* Sums the run of `member` for this rank's block, and returns where: in `target`, unless the run is
 * this rank alone. Peers come in the order of their XOR with this rank, which is the same for both
 * of a pair, and finishes one subtree before it begins the next. */
static mv2_span_t sum_run(mv2_builder_t *plan, const pairwise_t *job, mv2_rank_t member,
                          mv2_rank_t width, mv2_span_t target, uint32_t depth)
{
    const mv2_virtual_ranks_t *vranks = &job->vranks;
    const mv2_rank_run_t run = mv2_run_of(vranks, member, width);
    if (run.count == 1 && run.first == vranks->own) {
        return mv2_current(plan, job->windows.vector);
    }
    if (run.count == 1) {
        send_block(plan, job, run.first);
        mv2_vrank_recv(plan, vranks, run.first, target);
        mv2_wait(plan);
        return target;
    }
    const mv2_rank_t half = width / 2;
    if (run.count <= half) {
        return sum_run(plan, job, run.first, half, target, depth);
    }
    const mv2_rank_t near = run.first | (vranks->own & half);
    const mv2_rank_t far = near ^ half;
    const mv2_order_t order = mv2_rank_order(near, far);
    const mv2_span_t partial = sum_run(plan, job, near, half, target, depth);

    if (mv2_run_of(vranks, far, half).count == 1) {
        send_block(plan, job, far);
        mv2_recv_reduce(plan, vranks->group, far, target, partial, order);
        mv2_wait(plan);
    } else {
        const mv2_span_t window = mv2_window(plan, &job->windows, depth);
        mv2_reduce_in_order(plan, order, target, partial,
                            sum_run(plan, job, far, half, window, depth + 1));
    }
    return target;
}

static void reduce_scatter_canonical_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage,
                                              const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const uint32_t levels = mv2_rounds_at(group->size, 2);
    const uint64_t segment = mv2_whole_units(PAIRWISE_SEGMENT, call->element);
    const pairwise_t job = {
        mv2_virtual_ranks_from(group, 0), call,
        mv2_windows(plan, levels - (levels > 0), mv2_src_block(call, group->rank), segment)};
    const mv2_parts_t blocks = mv2_parts_packed(&call->src, group->size);

    mv2_begin_segments(plan, mv2_parts_longest(&blocks, group->size).length, segment);
    const mv2_span_t result = mv2_current(plan, mv2_dst(call));
    mv2_copy(plan, result, sum_run(plan, &job, 0, 1U << levels, result, 0));
    mv2_end_segments(plan);
}

const mv2_algorithm_t mv2_reduce_scatter_canonical_pairwise_row = {
    .name = "canonical_pairwise",
    .roles = MV2_ROLE_FLAT,
    .canonical = true,
    .summary = "swap blocks with rank XOR i, and sum them subtree by subtree",
    .cost = "(p-1)(alpha + n beta)",
    .build = reduce_scatter_canonical_pairwise,
};
