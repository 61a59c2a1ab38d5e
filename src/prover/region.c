#include "prover/region.h"

#include "base/numbers.h"

static mv2_region_t strided(mv2_span_t first, int64_t stride, uint64_t count)
{
    if (stride == (int64_t)first.length) {
        return mv2_region_of(mv2_part(first, 0, first.length * count));
    }
    return (mv2_region_t){mv2_range_of(first), stride, count};
}

mv2_operands_t mv2_operands_of(const mv2_step_t *step)
{
    const mv2_span_t none = {0};
    if (step->op == MV2_OP_COPY_STRIDED) {
        return (mv2_operands_t){
            strided(step->target, step->strided.target_stride, step->strided.count),
            strided(step->source, step->strided.source_stride, step->strided.count),
            mv2_region_of(none)};
    }
    return (mv2_operands_t){mv2_region_of(step->target), mv2_region_of(step->source),
                            mv2_region_of(step->op == MV2_OP_REDUCE ? step->right : none)};
}

mv2_range_t mv2_hull(const mv2_region_t *region)
{
    const uint64_t last = mv2_piece(region, region->count - 1).start;
    const uint64_t low = mv2_min(region->first.start, last);
    return (mv2_range_t){low, mv2_max(region->first.start, last) - low + region->first.length};
}
