#include "algos/patterns/circulant.h"

#include "algos/patterns/runs.h"
#include "algos/patterns/segments.h"
#include "algos/registry.h"

enum { HALVES = 2 };

/* Before the end of the parts, and from their start on. */
typedef struct {
    mv2_span_t half[HALVES];
} arc_t;

/* An arc has `before` parts as the reduce-scatter's round begins, and `after` when it ends. */
typedef struct {
    const mv2_group_t *group;
    mv2_rank_t before, after;
} round_t;

static round_t round_from(const mv2_group_t *group, mv2_rank_t before, uint32_t radix)
{
    return (round_t){group, before, (mv2_rank_t)mv2_divide_up(before, mv2_fan(before, radix))};
}

static arc_t arc_ahead(const mv2_parts_t *parts, const mv2_group_t *group, mv2_rank_t hops,
                       mv2_rank_t count)
{
    const mv2_rank_t first = mv2_rank_ahead(group, hops);
    const mv2_rank_t before_end = (mv2_rank_t)mv2_min(count, group->size - first);
    return (arc_t){
        {mv2_parts_run(parts, first, before_end), mv2_parts_run(parts, 0, count - before_end)}};
}

/* The parts in the cut that starts `hops` into the arc. */
static mv2_rank_t cut_at(const round_t *round, mv2_rank_t hops)
{
    return (mv2_rank_t)mv2_min(round->after, round->before - hops);
}

static void send_arc(mv2_builder_t *plan, const mv2_group_t *group, mv2_rank_t peer, arc_t arc)
{
    for (int half = 0; half < HALVES; half++) {
        mv2_send(plan, group, peer, arc.half[half]);
    }
}

/* What this member shares with the one `hops` behind. */
static arc_t own_cut(const mv2_parts_t *parts, const round_t *round, mv2_rank_t hops)
{
    return arc_ahead(parts, round->group, 0, cut_at(round, hops));
}

/* The nearest peer's cut is combined as it arrives. It may be a part short of the arc. */
static void combine_nearest(mv2_builder_t *plan, const round_t *round, const mv2_parts_t *input,
                            const mv2_parts_t *output)
{
    const mv2_group_t *group = round->group;
    const mv2_rank_t count = cut_at(round, round->after);
    for (int half = 0; half < HALVES; half++) {
        mv2_recv_reduce(plan, group, mv2_rank_behind(group, round->after),
                        arc_ahead(output, group, 0, count).half[half],
                        arc_ahead(input, group, 0, count).half[half], MV2_OWN_FIRST);
        mv2_copy(plan, arc_ahead(output, group, count, round->after - count).half[half],
                 arc_ahead(input, group, count, round->after - count).half[half]);
    }
}

/* The others' wait in scratch, and are combined in a fixed order. */
static void combine_others(mv2_builder_t *plan, const round_t *round, const mv2_parts_t *output)
{
    const uint64_t level = mv2_scratch_level(plan);
    mv2_span_t windows[MV2_MAX_RADIX][HALVES];

    for (mv2_rank_t cut = 2; cut * round->after < round->before; cut++) {
        const arc_t arc = own_cut(output, round, cut * round->after);
        for (int half = 0; half < HALVES; half++) {
            windows[cut][half] = mv2_scratch(plan, arc.half[half].length);
            mv2_recv(plan, round->group, mv2_rank_behind(round->group, cut * round->after),
                     windows[cut][half]);
        }
    }
    mv2_wait(plan);
    for (mv2_rank_t cut = 2; cut * round->after < round->before; cut++) {
        const arc_t arc = own_cut(output, round, cut * round->after);
        for (int half = 0; half < HALVES; half++) {
            mv2_reduce(plan, arc.half[half], arc.half[half], windows[cut][half]);
        }
    }
    mv2_scratch_drop_to(plan, level);
}

/* The cuts of `parts`, placed so that this member's part is `own`. No other part is real. */
static mv2_parts_t around(const mv2_parts_t *parts, mv2_rank_t rank, mv2_span_t own)
{
    own.offset -= mv2_parts_run(parts, rank, 1).offset - parts->whole.offset;
    own.length = parts->whole.length;
    return mv2_parts_in(*parts, own);
}

void mv2_circulant_reduce_scatter(mv2_builder_t *plan, const mv2_group_t *group, uint32_t radix,
                                  mv2_parts_t input, mv2_span_t work, mv2_span_t result)
{
    /* Each step of the radix above 2 takes a window, and saves a long vector nothing. */
    radix = (uint32_t)mv2_min(radix, 2 + MV2_WINDOW_BUDGET / mv2_max(input.whole.length, 1));
    if (group->size == 1) {
        mv2_copy(plan, result, input.whole);
    }
    for (mv2_rank_t held = group->size; held > 1;) {
        const round_t round = round_from(group, held, radix);
        const mv2_parts_t output =
            round.after > 1 ? mv2_parts_in(input, work) : around(&input, group->rank, result);
        for (mv2_rank_t hops = round.after; hops < held; hops += round.after) {
            send_arc(plan, group, mv2_rank_ahead(group, hops),
                     arc_ahead(&input, group, hops, cut_at(&round, hops)));
        }
        combine_nearest(plan, &round, &input, &output);
        combine_others(plan, &round, &output);
        input = output;
        held = round.after;
    }
}

static void fill_arc(mv2_builder_t *plan, const mv2_group_t *group, uint32_t radix,
                     const mv2_parts_t *parts, mv2_rank_t count)
{
    if (count == 1) {
        return;
    }
    const round_t round = round_from(group, count, radix);
    fill_arc(plan, group, radix, parts, round.after);
    for (mv2_rank_t hops = round.after; hops < count; hops += round.after) {
        send_arc(plan, group, mv2_rank_behind(group, hops), own_cut(parts, &round, hops));
    }
    for (mv2_rank_t hops = round.after; hops < count; hops += round.after) {
        const arc_t arc = arc_ahead(parts, group, hops, cut_at(&round, hops));
        for (int half = 0; half < HALVES; half++) {
            mv2_recv(plan, group, mv2_rank_ahead(group, hops), arc.half[half]);
        }
    }
    mv2_wait(plan);
}

void mv2_circulant_allgather(mv2_builder_t *plan, const mv2_group_t *group, uint32_t radix,
                             const mv2_parts_t *parts)
{
    fill_arc(plan, group, radix, parts, group->size);
}
