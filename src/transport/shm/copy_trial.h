/* How a link copies long pieces into and out of slots, and how it finds that out.
 *
 * No one way is best. Between the dies of a Zen 3 processor, stores that bypass the cache are
 * almost twice as fast as the C library's copy; within a die, and on Zen 5, they are slower. A
 * virtual machine hides its dies and moves between them. So now and then a sender writes one piece
 * in each way. Both ends time their copies, and the receiver names the fastest way in its receipt.
 */
#ifndef MV2_TRANSPORT_SHM_COPY_TRIAL_H
#define MV2_TRANSPORT_SHM_COPY_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

/* Any of these, or none for the C library's copy at both ends. */
enum {
    MV2_COPY_PLAIN = 0,
    MV2_COPY_FETCHED = 1 << 0,  /* the reader fetches ahead */
    MV2_COPY_STREAMED = 1 << 1, /* the writer bypasses the cache */
    MV2_COPY_WAYS = 1 << 2
};
typedef uint8_t mv2_copy_way_t;

/* A trial begins once in so many long pieces. */
enum { MV2_TRIAL_PERIOD = 128 };

/* The receiver's side. It starts out zeroed. */
typedef struct mv2_copy_trial {
    uint8_t best, challenger; /* ways; the second won the last trial */
    uint8_t timed;            /* pieces of this trial, so far */
    uint32_t length;          /* of each */
    uint64_t nanoseconds[MV2_COPY_WAYS];
} mv2_copy_trial_t;

/* Takes the time of both copies of one piece. A trial has the ways in their order, and counts only
 * if its pieces are equally long. A way must win two in a row, as an interrupt may spoil one. */
void mv2_copy_trial_add(mv2_copy_trial_t *trial, mv2_copy_way_t way, uint32_t length,
                        uint64_t nanoseconds);

#endif
