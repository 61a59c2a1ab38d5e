#include "algos/patterns/parts.h"

#include "base/numbers.h"

mv2_parts_t mv2_parts_split(mv2_span_t whole, mv2_rank_t count, uint64_t element)
{
    return (mv2_parts_t){.whole = whole,
                         .share = mv2_divide_up(whole.length / element, count) * element};
}

static uint64_t sum_lengths(const mv2_extent_t *extents, mv2_rank_t from, mv2_rank_t to)
{
    uint64_t sum = 0;
    for (mv2_rank_t index = from; index < to; index++) {
        sum += extents[index].length;
    }
    return sum;
}

static mv2_rank_t first_with_data(const mv2_extent_t *extents, mv2_rank_t count)
{
    mv2_rank_t index = 0;
    while (index + 1 < count && extents[index].length == 0) {
        index++;
    }
    return index;
}

mv2_parts_t mv2_parts_packed(const mv2_blocks_t *blocks, mv2_rank_t count)
{
    if (blocks->extents == NULL) {
        return (mv2_parts_t){.whole = mv2_block_run(blocks, 0, count),
                             .share = blocks->first.length};
    }
    const mv2_span_t start = mv2_block(blocks, first_with_data(blocks->extents, count));
    return (mv2_parts_t){.whole = mv2_part(start, 0, sum_lengths(blocks->extents, 0, count)),
                         .extents = blocks->extents};
}

static mv2_rank_t first_block(const mv2_parts_t *parts, mv2_rank_t part)
{
    return part < parts->pairs ? 2 * part : part + parts->pairs;
}

mv2_span_t mv2_parts_run(const mv2_parts_t *parts, mv2_rank_t first, mv2_rank_t count)
{
    const mv2_rank_t from = first_block(parts, first);
    const mv2_rank_t to = first_block(parts, first + count);
    if (parts->extents != NULL) {
        return mv2_part(parts->whole, sum_lengths(parts->extents, 0, from),
                        sum_lengths(parts->extents, from, to));
    }
    const uint64_t start = mv2_min(from * parts->share, parts->whole.length);
    const uint64_t end = mv2_min(to * parts->share, parts->whole.length);
    return mv2_part(parts->whole, start, end - start);
}

mv2_span_t mv2_parts_at(const mv2_parts_t *parts, mv2_rank_t index)
{
    if (parts->extents == NULL) {
        return mv2_parts_run(parts, index, 1);
    }
    const mv2_extent_t *extent = &parts->extents[index];
    return mv2_part(parts->whole, (uint64_t)(extent->offset - parts->extents[0].offset),
                    extent->length);
}

mv2_span_t mv2_parts_longest(const mv2_parts_t *parts, mv2_rank_t count)
{
    mv2_span_t longest = mv2_parts_at(parts, 0);
    for (mv2_rank_t index = 1; index < count; index++) {
        const mv2_span_t part = mv2_parts_at(parts, index);
        longest = part.length > longest.length ? part : longest;
    }
    return longest;
}

void mv2_deliver_blocks(mv2_builder_t *plan, const mv2_group_t *group, const mv2_parts_t *blocks,
                        mv2_rank_run_t held, mv2_rank_t holder, mv2_span_t result)
{
    if (holder != group->rank) {
        mv2_recv(plan, group, holder, result);
    }
    for (mv2_rank_t owner = held.first; owner < held.first + held.count; owner++) {
        if (owner == group->rank) {
            mv2_copy(plan, result, mv2_parts_run(blocks, owner, 1));
        } else {
            mv2_send(plan, group, owner, mv2_parts_run(blocks, owner, 1));
        }
    }
}
