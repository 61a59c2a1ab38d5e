#include "plan/prover/region.h"

#include "base/numbers.h"

static void repeat(mv2_region_t *region, int64_t stride, uint64_t count)
{
    if (stride == (int64_t)region->first.length) {
        region->first.length *= count;
    } else {
        region->stride = stride;
        region->count = count;
    }
}

mv2_operands_t mv2_operands_of(const mv2_step_t *step)
{
    mv2_operands_t operands = {.target = mv2_region_of(step->target),
                               .source = mv2_region_of(step->source)};
    if (step->op == MV2_OP_REDUCE) {
        operands.right = mv2_region_of(step->right);
    } else if (step->op == MV2_OP_COPY_STRIDED) {
        repeat(&operands.target, step->strided.target_stride, step->strided.count);
        repeat(&operands.source, step->strided.source_stride, step->strided.count);
    }
    return operands;
}

mv2_range_t mv2_hull(const mv2_region_t *region)
{
    const uint64_t last = mv2_piece(region, region->count - 1).start;
    const uint64_t low = mv2_min(region->first.start, last);
    return (mv2_range_t){low, mv2_max(region->first.start, last) - low + region->first.length};
}
