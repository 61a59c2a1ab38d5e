/* Bruck's alltoall, at any radix: blocks are forwarded, so there are few messages. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "base/numbers.h"

/* Block i of `work` has i places to go. A round moves it by one digit of i, in base `radix`. */
typedef struct {
    const mv2_group_t *group;
    uint32_t radix;
    uint64_t block;
    mv2_span_t work, outbox, inbox;
} bruck_t;

/* The blocks with one `digit` in the place that is worth `unit`: evenly spaced stripes, and perhaps
 * a short one. */
typedef struct {
    mv2_pieces_t full;
    uint64_t count;
    mv2_span_t last;
} stripes_t;

static stripes_t stripes_of(const bruck_t *bruck, uint64_t unit, uint32_t digit)
{
    const uint64_t blocks = bruck->group->size;
    const uint64_t period = unit * bruck->radix;
    const uint64_t count = (blocks + period - (digit + 1) * unit) / period;
    const uint64_t last = mv2_min(count * period + digit * unit, blocks);
    const uint64_t block = bruck->block;
    return (stripes_t){
        {mv2_part(bruck->work, digit * unit * block, unit * block), (int64_t)(period * block)},
        count,
        mv2_part(bruck->work, last * block, (blocks - last) * block)};
}

static uint64_t length_of(stripes_t stripes)
{
    return stripes.count * stripes.full.first.length + stripes.last.length;
}

static void move_stripes(mv2_builder_t *plan, mv2_direction_t direction, mv2_span_t packed,
                         stripes_t stripes)
{
    const uint64_t stripe = stripes.full.first.length;
    mv2_move_pieces(plan, direction, mv2_part(packed, 0, stripe), stripes.full, stripes.count);
    mv2_move_pieces(plan, direction, mv2_part(packed, stripes.count * stripe, stripes.last.length),
                    (mv2_pieces_t){.first = stripes.last}, 1);
}

static void move_by_digit(mv2_builder_t *plan, const bruck_t *bruck, mv2_rank_t unit)
{
    const mv2_group_t *group = bruck->group;
    const uint64_t digits = mv2_min(bruck->radix, mv2_divide_up(group->size, unit));
    mv2_span_t outbox = bruck->outbox;
    mv2_span_t inbox = bruck->inbox;

    for (uint32_t digit = 1; digit < digits; digit++) {
        const stripes_t stripes = stripes_of(bruck, unit, digit);
        const mv2_span_t packed = mv2_cut_front(&outbox, length_of(stripes));
        move_stripes(plan, MV2_PACK, packed, stripes);
        mv2_send(plan, group, mv2_rank_ahead(group, digit * unit), packed);
        mv2_recv(plan, group, mv2_rank_behind(group, digit * unit),
                 mv2_cut_front(&inbox, packed.length));
    }
    mv2_wait(plan);
    inbox = bruck->inbox;
    for (uint32_t digit = 1; digit < digits; digit++) {
        const stripes_t stripes = stripes_of(bruck, unit, digit);
        move_stripes(plan, MV2_UNPACK, mv2_cut_front(&inbox, length_of(stripes)), stripes);
    }
}

/* In the end, block i of `work` is the one from i places back. Without a radix it is 2. */
static void alltoall_bruck(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t rank = group->rank;
    const mv2_rank_t from_own_on = group->size - rank;
    const uint64_t block = mv2_src(call).length;
    const uint32_t radix = (uint32_t)mv2_max(stage->radix, MV2_MIN_RADIX);
    const uint64_t most_moved = (group->size - mv2_divide_up(group->size, radix)) * block;
    bruck_t bruck = {group, radix, block, .work = mv2_scratch(plan, group->size * block)};
    bruck.outbox = mv2_scratch(plan, most_moved);
    bruck.inbox = mv2_scratch(plan, most_moved);
    const mv2_blocks_t slots = {.first = mv2_part(bruck.work, 0, block)};

    mv2_copy(plan, mv2_block_run(&slots, 0, from_own_on),
             mv2_block_run(&call->src, rank, from_own_on));
    mv2_copy(plan, mv2_block_run(&slots, from_own_on, rank), mv2_block_run(&call->src, 0, rank));
    for (mv2_rank_t unit = 1; unit < group->size; unit *= radix) {
        move_by_digit(plan, &bruck, unit);
    }
    const int64_t forward = (int64_t)block;
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_dst_block(call, rank), -forward},
                     (mv2_pieces_t){mv2_block(&slots, 0), forward}, rank + 1);
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_dst_block(call, group->size - 1), -forward},
                     (mv2_pieces_t){mv2_block(&slots, rank + 1), forward}, from_own_on - 1);
}

const mv2_algorithm_t mv2_alltoall_bruck_row = {
    .name = "bruck",
    .roles = MV2_ROLE_FLAT,
    .summary = "forward each block by the powers of two in its distance",
    .cost = "log p (alpha + p n beta / 2)",
    .build = alltoall_bruck,
};

const mv2_algorithm_t mv2_alltoall_radix_bruck_row = {
    .name = "radix_bruck",
    .roles = MV2_ROLE_FLAT,
    .radix = 8,
    .summary = "forward each block by the digits of its distance, in base k",
    .cost = "log_k p (alpha + p n beta (k-1)/k)",
    .build = alltoall_bruck,
};
