/* The operands of a plan: runs of bytes, named by buffer and offset, never by address. */
#ifndef MV2_PLAN_SPAN_H
#define MV2_PLAN_SPAN_H

#include <stdbool.h>
#include <stdint.h>

typedef enum mv2_buffer { MV2_SRC, MV2_DST, MV2_SCRATCH, MV2_BUFFER_COUNT } mv2_buffer_t;

/* What a span stands for in turn i of a repeat over segments of s bytes. */
typedef enum mv2_walk {
    MV2_WHOLE,   /* itself, in every turn */
    MV2_ALONG,   /* its segment i */
    MV2_CYCLING, /* as many bytes as its segment i has, at offset + (i mod depth) * s */
} mv2_walk_t;

typedef struct mv2_span {
    int64_t offset; /* signed, as MPI's displacements are */
    uint64_t length;
    uint8_t buffer; /* mv2_buffer_t */
    uint8_t walk;   /* mv2_walk_t */
    uint16_t depth; /* MV2_CYCLING only */
} mv2_span_t;

static inline mv2_span_t mv2_span(mv2_buffer_t buffer, int64_t offset, uint64_t length)
{
    return (mv2_span_t){.offset = offset, .length = length, .buffer = (uint8_t)buffer};
}

/* The side that a rank lacks. */
static inline mv2_span_t mv2_nothing(void)
{
    return mv2_span(MV2_SCRATCH, 0, 0);
}

/* `length` bytes, from `offset` bytes into `span`. */
static inline mv2_span_t mv2_part(mv2_span_t span, uint64_t offset, uint64_t length)
{
    span.offset += (int64_t)offset;
    span.length = length;
    return span;
}

/* The current segment of `span`. A step is skipped in the turns after its span has run out. */
static inline mv2_span_t mv2_segment(mv2_span_t span)
{
    span.walk = MV2_ALONG;
    return span;
}

/* A place for the current segment of `like` in `window`, which has room for `depth` segments. */
static inline mv2_span_t mv2_slot(mv2_span_t window, uint16_t depth, mv2_span_t like)
{
    window.walk = MV2_CYCLING;
    window.depth = depth;
    window.length = like.length;
    return window;
}

static inline bool mv2_same_place(mv2_span_t a, mv2_span_t b)
{
    return a.buffer == b.buffer && a.offset == b.offset && a.walk == b.walk;
}

#endif
