#include "algos/patterns/ring.h"

#include "algos/patterns/segments.h"

#define REDUCE_SEGMENT (512 * MV2_KIB)

static mv2_rank_t vrank_behind(const mv2_virtual_ranks_t *vranks, mv2_rank_t hops)
{
    return (vranks->own + vranks->count - hops) % vranks->count;
}

static mv2_rank_t next_vrank(const mv2_virtual_ranks_t *vranks)
{
    return (vranks->own + 1) % vranks->count;
}

mv2_span_t mv2_ring_part(const mv2_virtual_ranks_t *vranks, const mv2_parts_t *parts,
                         mv2_rank_t hops)
{
    return mv2_parts_at(parts, vrank_behind(vranks, hops));
}

void mv2_ring_forward(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                      const mv2_parts_t *parts, mv2_rank_t hop)
{
    mv2_vrank_send(plan, vranks, next_vrank(vranks), mv2_ring_part(vranks, parts, hop));
    mv2_vrank_recv(plan, vranks, vrank_behind(vranks, 1), mv2_ring_part(vranks, parts, hop + 1));
    mv2_wait(plan);
}

void mv2_ring_allgather(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                        const mv2_parts_t *parts)
{
    for (mv2_rank_t hop = 0; hop + 1 < vranks->count; hop++) {
        mv2_ring_forward(plan, vranks, parts, hop);
    }
}

/* A part starts at the virtual rank after its owner, and takes in every virtual rank's share on its
 * way round. Partial results take turns in two windows: one is sent while the other fills. */
void mv2_ring_reduce_scatter(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                             const mv2_parts_t *input, uint64_t element, mv2_span_t result)
{
    if (vranks->count == 1) {
        mv2_copy(plan, result, input->whole);
        return;
    }
    const uint64_t segment = mv2_whole_units(REDUCE_SEGMENT, element);
    const mv2_span_t longest = mv2_parts_longest(input, vranks->count);
    mv2_windows_t windows = mv2_windows(plan, mv2_min(vranks->count - 2, 2), longest, segment);

    mv2_begin_segments(plan, longest.length, segment);
    mv2_span_t partial = mv2_current(plan, mv2_ring_part(vranks, input, 1));
    for (mv2_rank_t hops = 2; hops <= vranks->count; hops++) {
        const mv2_span_t share = mv2_ring_part(vranks, input, hops);
        mv2_vrank_send(plan, vranks, next_vrank(vranks), partial);
        windows.vector = share;
        partial =
            hops < vranks->count ? mv2_window(plan, &windows, hops % 2) : mv2_current(plan, result);
        mv2_vrank_recv_reduce(plan, vranks, vrank_behind(vranks, 1), partial,
                              mv2_current(plan, share));
        mv2_wait(plan);
    }
    mv2_end_segments(plan);
}
