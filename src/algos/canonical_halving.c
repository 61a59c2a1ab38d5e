/* Halving with the canonical bracketing (see canonical.c), for any number of members.
 *
 * That bracketing splits the members into tiers, one for each bit of their number: 4, 2 and 1 of 7.
 * Each tier halves the vector among its own members, the nearest partner first. Then, from the
 * smallest tier on, each adds its sum to the next larger, so the first ends up with the result. A
 * member has a message for each of the larger tier's seats that its part covers. */
#include "algos/algorithms.h"
#include "algos/doubling.h"

typedef struct {
    const mv2_group_t *group;
    mv2_rank_run_t own; /* this member's tier */
    mv2_rank_t seat;
    mv2_parts_t parts; /* in the room to work in, one for each seat of the first tier */
} tiers_t;

static mv2_rank_t lowest_bit(mv2_rank_t number)
{
    return number & -number;
}

static mv2_rank_run_t tier_of(const mv2_group_t *group, mv2_rank_t member)
{
    const mv2_rank_t count = mv2_floor_power_of_two(group->size ^ member);
    return (mv2_rank_run_t){member & ~(count - 1), count};
}

/* Seats are mirrored, so that the nearest members swap the longest runs of parts. */
static mv2_rank_t member_in(mv2_rank_run_t tier, mv2_rank_t seat)
{
    return tier.first + mv2_reverse_bits(seat, tier.count);
}

static tiers_t tiers_of(const mv2_group_t *group, mv2_parts_t parts)
{
    const mv2_rank_run_t own = tier_of(group, group->rank);
    return (tiers_t){group, own, mv2_reverse_bits(group->rank - own.first, own.count), parts};
}

static mv2_rank_t part_count(const mv2_group_t *group)
{
    return mv2_floor_power_of_two(group->size);
}

/* The parts of the aligned run of `width` seats round `seat`, as they lie in `buffer`. */
static mv2_span_t parts_of(const tiers_t *tiers, mv2_span_t buffer, mv2_rank_run_t tier,
                           mv2_rank_t seat, mv2_rank_t width)
{
    const mv2_parts_t parts = mv2_parts_in(tiers->parts, buffer);
    const mv2_rank_t per_seat = part_count(tiers->group) / tier.count;
    return mv2_parts_run(&parts, (seat & ~(width - 1)) * per_seat, width * per_seat);
}

static mv2_span_t own_parts(const tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width)
{
    return parts_of(tiers, buffer, tiers->own, tiers->seat, width);
}

static mv2_span_t partners_parts(const tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width)
{
    return parts_of(tiers, buffer, tiers->own, tiers->seat ^ width, width);
}

static bool has_smaller(const tiers_t *tiers)
{
    return tiers->own.first + tiers->own.count < tiers->group->size;
}

/* The member of the next smaller tier whose part covers this one's. */
static mv2_rank_t member_below(const tiers_t *tiers)
{
    const mv2_rank_run_t smaller = tier_of(tiers->group, tiers->own.first + tiers->own.count);
    return member_in(smaller, tiers->seat / (tiers->own.count / smaller.count));
}

static void link_to_larger(mv2_builder_t *plan, const tiers_t *tiers, mv2_send_or_recv_t *transfer,
                           mv2_span_t buffer)
{
    const mv2_rank_t count = lowest_bit(tiers->own.first);
    const mv2_rank_run_t larger = {tiers->own.first - count, count};
    const mv2_rank_t covered = count / tiers->own.count;
    for (mv2_rank_t seat = tiers->seat * covered; seat < (tiers->seat + 1) * covered; seat++) {
        transfer(plan, tiers->group, member_in(larger, seat),
                 parts_of(tiers, buffer, larger, seat, 1));
    }
    mv2_wait(plan);
}

/* Leaves each seat of the first tier with its part of the result. */
static void reduce_tiers(mv2_builder_t *plan, const tiers_t *tiers, mv2_span_t input)
{
    const mv2_group_t *group = tiers->group;
    const mv2_span_t work = tiers->parts.whole;
    if (group->size == 1) {
        mv2_copy(plan, work, input);
    }
    for (mv2_rank_t width = tiers->own.count / 2; width > 0; width /= 2) {
        const mv2_rank_t partner = member_in(tiers->own, tiers->seat ^ width);
        mv2_send(plan, group, partner, partners_parts(tiers, input, width));
        mv2_recv_reduce(plan, group, partner, own_parts(tiers, work, width),
                        own_parts(tiers, input, width), mv2_rank_order(group->rank, partner));
        mv2_wait(plan);
        input = work;
    }
    if (has_smaller(tiers)) {
        const mv2_span_t own = own_parts(tiers, work, 1);
        mv2_recv_reduce(plan, group, member_below(tiers), own, own, MV2_OWN_FIRST);
        mv2_wait(plan);
    }
    link_to_larger(plan, tiers, mv2_send, input);
}

void mv2_allreduce_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                     const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_span_t result = mv2_dst(call);
    const tiers_t tiers =
        tiers_of(group, mv2_parts_split(result, part_count(group), call->element));

    reduce_tiers(plan, &tiers, mv2_src(call));
    link_to_larger(plan, &tiers, mv2_recv, result);
    if (has_smaller(&tiers)) {
        mv2_send(plan, group, member_below(&tiers), own_parts(&tiers, result, 1));
    }
    for (mv2_rank_t width = 1; width < tiers.own.count; width *= 2) {
        const mv2_rank_t partner = member_in(tiers.own, tiers.seat ^ width);
        mv2_send(plan, group, partner, own_parts(&tiers, result, width));
        mv2_recv(plan, group, partner, partners_parts(&tiers, result, width));
        mv2_wait(plan);
    }
}

/* The first tier gathers at the root, or for a root outside it at member 0. */
void mv2_reduce_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                  const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t seats = part_count(group);
    const mv2_rank_t top = call->root < seats ? call->root : 0;
    const mv2_span_t room =
        group->rank == call->root ? mv2_dst(call) : mv2_scratch(plan, mv2_src(call).length);
    const tiers_t tiers = tiers_of(group, mv2_parts_split(room, seats, call->element));

    reduce_tiers(plan, &tiers, mv2_src(call));
    for (mv2_rank_t width = 1; group->rank < seats && width < seats; width *= 2) {
        const mv2_rank_t partner = member_in(tiers.own, tiers.seat ^ width);
        if ((tiers.seat ^ mv2_reverse_bits(top, seats)) & width) {
            mv2_send(plan, group, partner, own_parts(&tiers, room, width));
            return;
        }
        mv2_recv(plan, group, partner, partners_parts(&tiers, room, width));
        mv2_wait(plan);
    }
    if (top != call->root && group->rank == top) {
        mv2_send(plan, group, call->root, room);
    } else if (top != call->root && group->rank == call->root) {
        mv2_recv(plan, group, top, room);
    }
}

/* A seat's part is one block or two, which it hands to their owners in the end. */
void mv2_reduce_scatter_canonical_halving(mv2_builder_t *plan, const mv2_stage_t *stage,
                                          const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t seats = part_count(group);
    const mv2_parts_t input = mv2_parts_packed(&call->src, group->size);
    const mv2_parts_t blocks = mv2_parts_in(input, mv2_room_for_input(plan, call, input.whole));
    tiers_t tiers = tiers_of(group, blocks);
    const mv2_rank_t pairs = tiers.parts.pairs = group->size - seats;

    reduce_tiers(plan, &tiers, input.whole);
    const mv2_rank_t holder =
        mv2_reverse_bits(group->rank < 2 * pairs ? group->rank / 2 : group->rank - pairs, seats);
    const mv2_rank_t first = tiers.seat + (mv2_rank_t)mv2_min(tiers.seat, pairs);
    const mv2_rank_t held = group->rank < seats ? 1U + (tiers.seat < pairs) : 0;
    mv2_deliver_blocks(plan, group, &blocks, (mv2_rank_run_t){first, held}, holder, mv2_dst(call));
}
