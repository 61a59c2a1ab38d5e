#include "algos/patterns/doubling.h"

#include "base/numbers.h"

mv2_rank_run_t mv2_run_of(const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank, mv2_rank_t width)
{
    const mv2_rank_t first = (mv2_rank_t)mv2_min(vrank & ~(width - 1), vranks->count);
    return (mv2_rank_run_t){first, (mv2_rank_t)mv2_min(width, vranks->count - first)};
}

/* The virtual ranks of a run that have a partner come first. They pass the message on, and each
 * step doubles their number. This is that number once this virtual rank has the message, or 0 if
 * none comes. */
static mv2_rank_t informed_with_own(const mv2_virtual_ranks_t *vranks, mv2_rank_t width)
{
    mv2_rank_t informed = mv2_run_of(vranks, vranks->own ^ width, width).count;
    while (informed > 0 && informed <= vranks->own % width) {
        informed *= 2;
    }
    return informed;
}

void mv2_start_swap(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t width,
                    mv2_span_t outgoing, mv2_span_t incoming)
{
    const mv2_rank_t partner = vranks->own ^ width;
    const mv2_rank_t informed = informed_with_own(vranks, width);
    if (partner < vranks->count) {
        mv2_vrank_send(plan, vranks, partner, outgoing);
        mv2_vrank_recv(plan, vranks, partner, incoming);
    } else if (informed > 0) {
        mv2_vrank_recv(plan, vranks, vranks->own - informed / 2, incoming);
    }
}

void mv2_pass_on_swap(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t width,
                      mv2_span_t incoming)
{
    const mv2_rank_run_t own = mv2_run_of(vranks, vranks->own, width);
    for (mv2_rank_t informed = informed_with_own(vranks, width);
         informed > 0 && vranks->own + informed < own.first + own.count; informed *= 2) {
        mv2_vrank_send(plan, vranks, vranks->own + informed, incoming);
    }
}

static mv2_span_t parts_of_run(const mv2_parts_t *parts, const mv2_virtual_ranks_t *vranks,
                               mv2_rank_t vrank, mv2_rank_t width)
{
    const mv2_rank_run_t run = mv2_run_of(vranks, vrank, width);
    return mv2_parts_run(parts, run.first, run.count);
}

void mv2_doubling_allgather(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                            const mv2_parts_t *parts, mv2_span_t own)
{
    /* The first round sends from `own`, so that the copy does not hold it up. */
    mv2_start_swap(plan, vranks, 1, own, parts_of_run(parts, vranks, vranks->own ^ 1, 1));
    mv2_copy(plan, mv2_parts_run(parts, vranks->own, 1), own);
    mv2_wait(plan);
    for (mv2_rank_t width = 2; width < vranks->count; width *= 2) {
        const mv2_span_t incoming = parts_of_run(parts, vranks, vranks->own ^ width, width);
        mv2_start_swap(plan, vranks, width, parts_of_run(parts, vranks, vranks->own, width),
                       incoming);
        mv2_wait(plan);
        mv2_pass_on_swap(plan, vranks, width, incoming);
    }
    mv2_wait(plan);
}

void mv2_halving_reduce_scatter(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                                mv2_parts_t input, mv2_span_t work, mv2_span_t result)
{
    const mv2_parts_t output = mv2_parts_in(input, work);
    if (vranks->count == 1) {
        mv2_copy(plan, result, input.whole);
    }
    for (mv2_rank_t width = vranks->count / 2; width > 0; width /= 2) {
        const mv2_rank_t partner = vranks->own ^ width;
        mv2_vrank_send(plan, vranks, partner, parts_of_run(&input, vranks, partner, width));
        mv2_vrank_recv_reduce(plan, vranks, partner,
                              width == 1 ? result
                                         : parts_of_run(&output, vranks, vranks->own, width),
                              parts_of_run(&input, vranks, vranks->own, width));
        mv2_wait(plan);
        input = output;
    }
}
