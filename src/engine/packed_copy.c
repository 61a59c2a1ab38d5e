#include "engine/packed_copy.h"

#include <string.h>

#include "base/numbers.h"

/* Small enough for any thread's stack, and to stay in the first cache. */
enum { BUFFER_BYTES = 4096 };

enum { BYTES_PER_POLL = 8 * BUFFER_BYTES };

/* Both have layouts. The target may overlap the source if it lies in front of it. */
static void copy_through_buffer(const mv2_run_t *run, mv2_span_t target, mv2_span_t source)
{
    char buffer[BUFFER_BYTES];
    for (uint64_t at = 0; at < target.length; at += sizeof buffer) {
        const uint64_t length = mv2_min(sizeof buffer, target.length - at);
        mv2_layout_pack(run->layouts[source.buffer], run->buffers[source.buffer],
                        source.offset + (int64_t)at, buffer, length);
        mv2_layout_unpack(run->layouts[target.buffer], run->buffers[target.buffer],
                          target.offset + (int64_t)at, buffer, length);
    }
}

static void copy_part(const mv2_run_t *run, mv2_span_t target, mv2_span_t source)
{
    const mv2_layout_t *to = run->layouts[target.buffer], *from = run->layouts[source.buffer];
    char *target_origin = run->buffers[target.buffer];
    const char *source_origin = run->buffers[source.buffer];

    if (to == NULL) {
        mv2_layout_pack(from, source_origin, source.offset, mv2_span_address(run, target),
                        target.length);
    } else if (from == NULL) {
        mv2_layout_unpack(to, target_origin, target.offset, mv2_span_address(run, source),
                          target.length);
    } else {
        copy_through_buffer(run, target, source);
    }
}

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
            copy_part(run, mv2_part(target, at, length), mv2_part(source, at, length));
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
        copy_through_buffer(run, front, span);
    } else {
        memmove(mv2_span_address(run, front), mv2_span_address(run, span), span.length);
    }
}
