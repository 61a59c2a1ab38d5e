/* Copies that steer the caches. Stores bypass them for far readers, and in the longest copies.
 *
 * Between the dies of an AMD processor, a cache line comes later from the writer's cache than from
 * memory, and the writer must first fetch it back. Going through memory is then almost twice as
 * fast, and faster than the kernel's single copy. Within a die it is much slower. A virtual
 * machine hides its dies and moves between them, so a link keeps measuring its distance. */
#ifndef MV2_TRANSPORT_SHM_STREAMING_H
#define MV2_TRANSPORT_SHM_STREAMING_H

#include <stdbool.h>
#include <stdint.h>

typedef enum mv2_streaming {
    MV2_STREAM_NEVER,
    MV2_STREAM_ALWAYS,
    MV2_STREAM_IF_FAR
} mv2_streaming_t;

enum {
    /* A line from another core of the die takes about a third of this. */
    MV2_FAR_NANOSECONDS = 80,
    /* Below this, the fence costs more than the stores save. */
    MV2_STREAMING_BYTES = 2049,
};

/* Whether this processor is of the kind on which the gain has been measured. */
bool mv2_streaming_can_pay(void);

/* Other cores may see later stores before these bytes, until the fence. */
void mv2_stream(char *target, const char *source, uint64_t length);
void mv2_stream_fence(void);

/* A copy out of a slot that fetches ahead, for links that measure their distance. Within a die, the
 * C library's string instruction made a stream twice as slow in about one job of four. */
void mv2_fetch(char *target, const char *source, uint64_t length);

/* A hint that this line will be written soon. It does not wait. */
static inline void mv2_claim_line(const void *line)
{
#ifdef __x86_64__
    /* The compiler's hint would be to read. Processors that lack the instruction skip it. */
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

#endif
