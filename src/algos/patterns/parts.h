/* A span cut into consecutive parts, one for each member or virtual rank. Parts may be empty. */
#ifndef MV2_ALGOS_PATTERNS_PARTS_H
#define MV2_ALGOS_PATTERNS_PARTS_H

#include "algos/patterns/runs.h"
#include "plan/builder.h"
#include "plan/call.h"

typedef struct mv2_parts {
    mv2_span_t whole;
    uint64_t share;              /* each block's length, as far as `whole` reaches */
    const mv2_extent_t *extents; /* if set: each block's length instead */
    mv2_rank_t pairs;            /* this many parts at the front have two blocks, the rest one */
} mv2_parts_t;

/* `count` parts of equally many whole elements, as long as those last. */
mv2_parts_t mv2_parts_split(mv2_span_t whole, mv2_rank_t count, uint64_t element);

/* The first `count` blocks, as if they lay without gaps from the first one with data on. */
mv2_parts_t mv2_parts_packed(const mv2_blocks_t *blocks, mv2_rank_t count);

/* `count` parts from `first` on, as one span. With extents it takes O(first + count) time. */
mv2_span_t mv2_parts_run(const mv2_parts_t *parts, mv2_rank_t first, mv2_rank_t count);

/* One part, in constant time. There must be no pairs, and no gaps between the extents. */
mv2_span_t mv2_parts_at(const mv2_parts_t *parts, mv2_rank_t index);

/* Among the first `count`, on the terms of mv2_parts_at(). */
mv2_span_t mv2_parts_longest(const mv2_parts_t *parts, mv2_rank_t count);

/* The same cuts in another span. */
static inline mv2_parts_t mv2_parts_in(mv2_parts_t parts, mv2_span_t whole)
{
    parts.whole = whole;
    return parts;
}

/* Takes the first `length` bytes off `rest`, and returns them. */
static inline mv2_span_t mv2_cut_front(mv2_span_t *rest, uint64_t length)
{
    const mv2_span_t front = mv2_part(*rest, 0, length);
    *rest = mv2_part(*rest, length, rest->length - length);
    return front;
}

/* Ends a reduce-scatter whose finished blocks lie on other members than their owners. This member
 * hands out the run of `blocks` that it has `held`, and gets its own from `holder` into `result`.
 */
void mv2_deliver_blocks(mv2_builder_t *plan, const mv2_group_t *group, const mv2_parts_t *blocks,
                        mv2_rank_run_t held, mv2_rank_t holder, mv2_span_t result);

typedef enum mv2_direction { MV2_PACK, MV2_UNPACK } mv2_direction_t;

/* Copies `count` pieces from `spread` to lie side by side from `packed` on, or the other way. */
static inline void mv2_move_pieces(mv2_builder_t *plan, mv2_direction_t direction,
                                   mv2_span_t packed, mv2_pieces_t spread, uint64_t count)
{
    const mv2_pieces_t side_by_side = {packed, (int64_t)packed.length};
    mv2_copy_strided(plan, direction == MV2_PACK ? side_by_side : spread,
                     direction == MV2_PACK ? spread : side_by_side, count);
}

#endif
