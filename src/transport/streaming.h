/* Stores that bypass the cache, for slots whose reader is far away.
 *
 * Between the dies of an AMD processor, a cache line comes later from the writer's cache than from
 * memory, and the writer must first fetch it back. Going through memory is then almost twice as
 * fast, and faster than the kernel's single copy. Within a die it is much slower. A virtual
 * machine hides its dies and moves between them, so a link keeps measuring its distance. */
#ifndef MV2_TRANSPORT_STREAMING_H
#define MV2_TRANSPORT_STREAMING_H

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

/* `target` starts a cache line. The bytes are in place before any later store. */
void mv2_stream(char *target, const char *source, uint64_t length);

/* A hint that these bytes will be written soon. It does not wait. */
void mv2_claim_lines(const char *start, uint64_t length);

#endif
