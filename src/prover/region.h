/* The bytes that one operand covers, with a rank's three buffers in one space of addresses. */
#ifndef MV2_PROVER_REGION_H
#define MV2_PROVER_REGION_H

#include "plan/plan.h"
#include "prover/range_map.h"

/* Each buffer has 2^59 addresses, with offset 0 in their middle. */
enum { MV2_BUFFER_BITS = 59 };
#define MV2_BUFFER_MIDDLE ((uint64_t)1 << (MV2_BUFFER_BITS - 1))

/* `count` evenly spaced pieces. */
typedef struct mv2_region {
    mv2_range_t first;
    int64_t stride;
    uint64_t count;
} mv2_region_t;

static inline mv2_range_t mv2_range_of(mv2_span_t span)
{
    const uint64_t middle = ((uint64_t)span.buffer << MV2_BUFFER_BITS) + MV2_BUFFER_MIDDLE;
    return (mv2_range_t){middle + (uint64_t)span.offset, span.length};
}

static inline mv2_span_t mv2_span_of(mv2_range_t range)
{
    const uint64_t within = range.start % ((uint64_t)1 << MV2_BUFFER_BITS);
    return mv2_span((mv2_buffer_t)(range.start >> MV2_BUFFER_BITS),
                    (int64_t)within - (int64_t)MV2_BUFFER_MIDDLE, range.length);
}

static inline mv2_region_t mv2_region_of(mv2_span_t span)
{
    return (mv2_region_t){mv2_range_of(span), 0, span.length > 0};
}

static inline mv2_range_t mv2_piece(const mv2_region_t *region, uint64_t index)
{
    return (mv2_range_t){region->first.start + index * (uint64_t)region->stride,
                         region->first.length};
}

/* What a step that moves data touches. An operand that it lacks has no pieces. */
typedef struct mv2_operands {
    mv2_region_t target, source, right;
} mv2_operands_t;

mv2_operands_t mv2_operands_of(const mv2_step_t *step);

/* From the lowest byte of a region that has pieces to its highest. */
mv2_range_t mv2_hull(const mv2_region_t *region);

#endif
