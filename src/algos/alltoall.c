/* The alltoalls that forward or swap blocks. exchange.c has those that send them straight. */
#include "algos/algorithms.h"
#include "algos/doubling.h"
#include "algos/segments.h"

#define SWAP_SEGMENT (256 * MV2_KIB)

/* Packs or unpacks every second stripe of `work`, from the second on; the last may be short.
 * Returns the part of `buffer` that they fill. */
static mv2_span_t move_odd_stripes(mv2_builder_t *plan, mv2_direction_t direction,
                                   mv2_span_t buffer, mv2_span_t work, uint64_t stripe)
{
    const uint64_t full = work.length / (2 * stripe);
    const uint64_t last_start = mv2_min((2 * full + 1) * stripe, work.length);
    const uint64_t last_length = work.length - last_start;

    mv2_move_pieces(plan, direction, mv2_part(buffer, 0, stripe),
                    (mv2_pieces_t){mv2_part(work, stripe, stripe), (int64_t)(2 * stripe)}, full);
    mv2_move_pieces(plan, direction, mv2_part(buffer, full * stripe, last_length),
                    (mv2_pieces_t){.first = mv2_part(work, last_start, last_length)}, 1);
    return mv2_part(buffer, 0, full * stripe + last_length);
}

/* Block i of `work` has i places to go, and moves by each power of two in i. In the end it is the
 * block from i places back. */
void mv2_alltoall_bruck(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t rank = group->rank;
    const mv2_rank_t from_own_on = group->size - rank;
    const uint64_t block = mv2_src(call).length;
    const mv2_span_t work = mv2_scratch(plan, group->size * block);
    const mv2_span_t outbox = mv2_scratch(plan, group->size / 2 * block);
    const mv2_span_t inbox = mv2_scratch(plan, outbox.length);
    const mv2_blocks_t slots = {.first = mv2_part(work, 0, block)};

    mv2_copy(plan, mv2_block_run(&slots, 0, from_own_on),
             mv2_block_run(&call->src, rank, from_own_on));
    mv2_copy(plan, mv2_block_run(&slots, from_own_on, rank), mv2_block_run(&call->src, 0, rank));
    for (mv2_rank_t hops = 1; hops < group->size; hops *= 2) {
        const mv2_span_t packed = move_odd_stripes(plan, MV2_PACK, outbox, work, hops * block);
        mv2_send(plan, group, mv2_rank_ahead(group, hops), packed);
        mv2_recv(plan, group, mv2_rank_behind(group, hops), mv2_part(inbox, 0, packed.length));
        mv2_wait(plan);
        move_odd_stripes(plan, MV2_UNPACK, inbox, work, hops * block);
    }
    const int64_t forward = (int64_t)block;
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_dst_block(call, rank), -forward},
                     (mv2_pieces_t){mv2_block(&slots, 0), forward}, rank + 1);
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_dst_block(call, group->size - 1), -forward},
                     (mv2_pieces_t){mv2_block(&slots, rank + 1), forward}, from_own_on - 1);
}

/* Gathers the whole matrix of blocks, and keeps one column. */
void mv2_alltoall_recursive_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                     const mv2_call_t *call)
{
    const mv2_seats_t seats = mv2_seats_from(&stage->group, 0);
    const uint64_t block = mv2_src(call).length;
    const mv2_span_t row = mv2_block_run(&call->src, 0, seats.count);
    /* A matrix too large to count stays too large for the builder, instead of wrapping round. */
    const uint64_t width = mv2_min(row.length, MV2_MAX_BYTES / seats.count + 1);
    const mv2_parts_t rows = {.whole = mv2_scratch(plan, seats.count * width), .share = width};

    mv2_doubling_allgather(plan, &seats, &rows, row);
    mv2_copy_strided(plan, (mv2_pieces_t){mv2_dst(call), (int64_t)block},
                     (mv2_pieces_t){mv2_part(rows.whole, seats.own * block, block), (int64_t)width},
                     seats.count);
}

/* Members i and j swap in turn (i + j) mod p, so that the pairs of one turn are disjoint. */
void mv2_alltoall_inplace(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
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
