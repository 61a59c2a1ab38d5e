/* Reductions with the canonical bracketing: ranks 0 and 1, 2 and 3 and so on are summed first, then
 * those pairs in pairs, and a run without a neighbour moves up as it is. For 7 members:
 *
 *     ((0 + 1) + (2 + 3)) + ((4 + 5) + 6)
 *
 * It depends on nothing but their number. canonical_halving.c has the forms for long vectors. */
#include "algos/algorithms.h"
#include "algos/doubling.h"
#include "algos/segments.h"

#define PAIRWISE_SEGMENT (256 * MV2_KIB)

void mv2_allreduce_canonical_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                      const mv2_call_t *call)
{
    if (mv2_is_power_of_two(stage->group.size)) { /* Then it does not fold, and needs no inbox. */
        mv2_allreduce_recursive_doubling(plan, stage, call);
        return;
    }
    const mv2_seats_t seats = mv2_seats_from(&stage->group, 0);
    const mv2_span_t inbox = mv2_scratch(plan, mv2_src(call).length);
    mv2_span_t partial = mv2_src(call);

    for (mv2_rank_t width = 1; width < seats.count; width *= 2) {
        const mv2_rank_t partner = seats.own ^ width;
        if (mv2_run_of(&seats, partner, width).count > 0) {
            mv2_start_swap(plan, &seats, width, partial, inbox);
            mv2_wait(plan);
            mv2_pass_on_swap(plan, &seats, width, inbox);
            mv2_reduce_in_order(plan, mv2_rank_order(seats.own, partner), mv2_dst(call), partial,
                                inbox);
            mv2_wait(plan);
            partial = mv2_dst(call);
        }
    }
}

/* A run's sum is with its first member, unless the root lies in the run. */
static mv2_rank_t holder_of(mv2_rank_run_t run, mv2_rank_t root)
{
    return root - run.first < run.count ? root : run.first;
}

void mv2_reduce_canonical_tree(mv2_builder_t *plan, const mv2_stage_t *stage,
                               const mv2_call_t *call)
{
    const mv2_seats_t seats = mv2_seats_from(&stage->group, 0);
    mv2_span_t partial = mv2_src(call);
    mv2_span_t room = mv2_dst(call);

    for (mv2_rank_t width = 1; width < seats.count; width *= 2) {
        const mv2_rank_t holder = holder_of(mv2_run_of(&seats, seats.own, 2 * width), call->root);
        const mv2_rank_run_t other = mv2_run_of(&seats, seats.own ^ width, width);
        if (holder != seats.own) {
            mv2_seat_send(plan, &seats, holder, partial);
            return;
        }
        if (other.count > 0) {
            room = room.length > 0 ? room : mv2_scratch(plan, partial.length);
            mv2_seat_recv_reduce(plan, &seats, other.first, room, partial);
            mv2_wait(plan);
            partial = room;
        }
    }
    mv2_copy(plan, room, partial);
}

typedef struct {
    mv2_seats_t seats;
    const mv2_call_t *call;
    mv2_windows_t windows; /* one for each level of the tree */
} pairwise_t;

static void send_block(mv2_builder_t *plan, const pairwise_t *job, mv2_rank_t owner)
{
    mv2_seat_send(plan, &job->seats, owner, mv2_current(plan, mv2_src_block(job->call, owner)));
}

/* Sums the run of `member` for this rank's block, and returns where: in `target`, unless the run is
 * this rank alone. Peers come in the order of their XOR with this rank, which is the same for both
 * of a pair, and finishes one subtree before it begins the next. */
static mv2_span_t sum_run(mv2_builder_t *plan, const pairwise_t *job, mv2_rank_t member,
                          mv2_rank_t width, mv2_span_t target, uint32_t depth)
{
    const mv2_seats_t *seats = &job->seats;
    const mv2_rank_run_t run = mv2_run_of(seats, member, width);
    if (run.count == 1 && run.first == seats->own) {
        return mv2_current(plan, job->windows.vector);
    }
    if (run.count == 1) {
        send_block(plan, job, run.first);
        mv2_seat_recv(plan, seats, run.first, target);
        mv2_wait(plan);
        return target;
    }
    const mv2_rank_t half = width / 2;
    if (run.count <= half) {
        return sum_run(plan, job, run.first, half, target, depth);
    }
    const mv2_rank_t near = run.first | (seats->own & half);
    const mv2_rank_t far = near ^ half;
    const mv2_order_t order = mv2_rank_order(near, far);
    const mv2_span_t partial = sum_run(plan, job, near, half, target, depth);

    if (mv2_run_of(seats, far, half).count == 1) {
        send_block(plan, job, far);
        mv2_recv_reduce(plan, seats->group, far, target, partial, order);
        mv2_wait(plan);
    } else {
        const mv2_span_t window = mv2_window(plan, &job->windows, depth);
        mv2_reduce_in_order(plan, order, target, partial,
                            sum_run(plan, job, far, half, window, depth + 1));
    }
    return target;
}

void mv2_reduce_scatter_canonical_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage,
                                           const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const uint32_t levels = mv2_rounds_at(group->size, 2);
    const uint64_t segment = mv2_whole_units(PAIRWISE_SEGMENT, call->element);
    const pairwise_t job = {
        mv2_seats_from(group, 0), call,
        mv2_windows(plan, levels - (levels > 0), mv2_src_block(call, group->rank), segment)};
    const mv2_parts_t blocks = mv2_parts_packed(&call->src, group->size);

    mv2_begin_segments(plan, mv2_parts_longest(&blocks, group->size).length, segment);
    const mv2_span_t result = mv2_current(plan, mv2_dst(call));
    mv2_copy(plan, result, sum_run(plan, &job, 0, 1U << levels, result, 0));
    mv2_end_segments(plan);
}
