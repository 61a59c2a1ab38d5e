#include "algos/ring.h"

#include "algos/segments.h"

#define REDUCE_SEGMENT (512 * MV2_KIB)

static mv2_rank_t seat_behind(const mv2_seats_t *seats, mv2_rank_t hops)
{
    return (seats->own + seats->count - hops) % seats->count;
}

static mv2_rank_t next_seat(const mv2_seats_t *seats)
{
    return (seats->own + 1) % seats->count;
}

mv2_span_t mv2_ring_part(const mv2_seats_t *seats, const mv2_parts_t *parts, mv2_rank_t hops)
{
    return mv2_parts_at(parts, seat_behind(seats, hops));
}

void mv2_ring_forward(mv2_builder_t *plan, const mv2_seats_t *seats, const mv2_parts_t *parts,
                      mv2_rank_t hop)
{
    mv2_seat_send(plan, seats, next_seat(seats), mv2_ring_part(seats, parts, hop));
    mv2_seat_recv(plan, seats, seat_behind(seats, 1), mv2_ring_part(seats, parts, hop + 1));
    mv2_wait(plan);
}

void mv2_ring_allgather(mv2_builder_t *plan, const mv2_seats_t *seats, const mv2_parts_t *parts)
{
    for (mv2_rank_t hop = 0; hop + 1 < seats->count; hop++) {
        mv2_ring_forward(plan, seats, parts, hop);
    }
}

/* A part starts at the seat after its owner, and takes in every seat's share on its way round.
 * Partial results take turns in two windows: one is sent while the other fills. */
void mv2_ring_reduce_scatter(mv2_builder_t *plan, const mv2_seats_t *seats,
                             const mv2_parts_t *input, uint64_t element, mv2_span_t result)
{
    if (seats->count == 1) {
        mv2_copy(plan, result, input->whole);
        return;
    }
    const uint64_t segment = mv2_whole_units(REDUCE_SEGMENT, element);
    const mv2_span_t longest = mv2_parts_longest(input, seats->count);
    mv2_windows_t windows = mv2_windows(plan, mv2_min(seats->count - 2, 2), longest, segment);

    mv2_begin_segments(plan, longest.length, segment);
    mv2_span_t partial = mv2_current(plan, mv2_ring_part(seats, input, 1));
    for (mv2_rank_t hops = 2; hops <= seats->count; hops++) {
        const mv2_span_t share = mv2_ring_part(seats, input, hops);
        mv2_seat_send(plan, seats, next_seat(seats), partial);
        windows.vector = share;
        partial =
            hops < seats->count ? mv2_window(plan, &windows, hops % 2) : mv2_current(plan, result);
        mv2_seat_recv_reduce(plan, seats, seat_behind(seats, 1), partial, mv2_current(plan, share));
        mv2_wait(plan);
    }
    mv2_end_segments(plan);
}
