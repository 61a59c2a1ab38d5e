#include "engine/packed_copy.h"

#include <string.h>

#include "base/numbers.h"

enum { BYTES_PER_POLL = 32768 };

void mv2_copy_packed(const mv2_run_t *run, const mv2_lane_t *lane, const mv2_step_t *step)
{
    const bool strided = step->op == MV2_OP_COPY_STRIDED;
    const uint64_t count = strided ? step->strided.count : 1;
    mv2_span_t target = step->target, source = step->source;

    run->engine->copied_bytes += count * target.length;
    for (uint64_t piece = 0; piece < count; piece++) {
        for (uint64_t at = 0; at < target.length; at += BYTES_PER_POLL) {
            const uint64_t length = mv2_min(BYTES_PER_POLL, target.length - at);
            if (at > 0 && lane->pending > 0) {
                mv2_engine_poll(run->engine);
            }
            mv2_place_copy(mv2_span_place(run, mv2_part(target, at, length)),
                           mv2_span_place(run, mv2_part(source, at, length)), length);
        }
        if (strided) {
            target.offset += step->strided.target_stride;
            source.offset += step->strided.source_stride;
        }
    }
}

void mv2_move_to_front(const mv2_run_t *run, mv2_span_t span)
{
    const mv2_span_t front = mv2_span(span.buffer, 0, span.length);
    if (span.offset == 0 || span.length == 0) {
        return;
    }
    if (run->layouts[span.buffer] != NULL) {
        mv2_place_copy(mv2_span_place(run, front), mv2_span_place(run, span), span.length);
    } else {
        memmove(mv2_span_address(run, front), mv2_span_address(run, span), span.length);
    }
}
