#include "contents.h"

#include <stdint.h>

enum { GAP = -1 };

static int blocks_here(const workload_t *work, blocks_t blocks)
{
    const bool at_root = work->rank == WORKLOAD_ROOT;
    switch (blocks) {
    case ONE:
        return 1;
    case ONE_AT_ROOT:
        return at_root;
    case ONE_BUT_AT_ROOT:
        return !at_root;
    case TWO:
        return 2;
    case EACH:
        return work->ranks;
    case EACH_AT_ROOT:
        return at_root ? work->ranks : 0;
    default:
        return 0;
    }
}

/* Small integers, so that sums are exact in any order. All bits of the place count, or blocks that
 * lie a power of two apart would be equal. */
static inline int input(int rank, int place, unsigned fills)
{
    return ((place ^ place >> 10 ^ place >> 20) & 1023) + rank + (int)(fills & 255);
}

/* From 0 to 15 in no order: any rank may have the largest, and some tie. */
static inline int pair_input(int rank, int place, unsigned fills)
{
    uint32_t bits = ((uint32_t)place * WORKLOAD_MAX_RANKS + (uint32_t)rank) * 0x9e3779b1U + fills;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return (int)(bits >> 28);
}

void contents_mark_gaps(const workload_t *work)
{
    if (work->traits->data == VECTOR) {
        const int length = blocks_here(work, work->traits->out) * work->received.room;
        for (int i = 0; i < length; i++) {
            work->out[i] = GAP;
        }
    }
}

void contents_fill(workload_t *work)
{
    work->fills++;
    if (work->traits->data == PAIRS) {
        pair_t *pairs = (void *)work->in;
        const int length = workload_pairs(work);
        for (int i = 0; i < length; i++) {
            pairs[i].value = pair_input(work->rank, i, work->fills);
            pairs[i].index = work->rank;
        }
        return;
    }
    const int length = blocks_here(work, work->traits->in) * work->sent.room;
    for (int i = 0; i < length; i++) {
        work->in[i] = (float)input(work->rank, i, work->fills);
    }
}

static bool pairs_are_right(const workload_t *work)
{
    const pair_t *found = (const void *)work->out;
    const int length = workload_pairs(work);
    int wrong = 0;
    for (int i = 0; i < length; i++) {
        int best = 0; /* the largest value, and with it the lowest rank */
        for (int rank = 0; rank < work->ranks; rank++) {
            const int key = (pair_input(rank, i, work->fills) + 1) * WORKLOAD_MAX_RANKS - 1 - rank;
            best = key > best ? key : best;
        }
        const int value = best / WORKLOAD_MAX_RANKS;
        wrong += found[i].value != value;
        wrong += found[i].index != WORKLOAD_MAX_RANKS - 1 - best % WORKLOAD_MAX_RANKS;
    }
    return wrong == 0;
}

static int terms_here(const workload_t *work)
{
    switch (work->traits->terms) {
    case ALL_RANKS:
        return work->ranks;
    case UP_TO_OWN:
        return work->rank + 1;
    case BELOW_OWN:
        return work->rank;
    default:
        return 1;
    }
}

/* A block of the result: whose input it is, and where it starts there and here. */
typedef struct {
    int rank, there, here, length;
} origin_t;

static origin_t origin_of(const workload_t *work, int block)
{
    origin_t origin = {.rank = block, .here = block * work->received.step, .length = work->count};
    if (work->traits->data == UNEVEN) {
        origin.here = work->counts[work->loop - 1].recv_offsets[block];
        origin.length = workload_floats(work, block, work->rank);
        for (int peer = 0; peer < work->rank; peer++) {
            origin.there += workload_floats(work, block, peer);
        }
    } else if (work->traits->in == TWO) {
        /* Block 0 is what the left neighbour sent to its right, even if the two are one rank. */
        origin.rank = (work->rank + (block == 0 ? work->ranks - 1 : 1)) % work->ranks;
        origin.there = (1 - block) * work->sent.step;
    } else if (work->traits->in == EACH || work->traits->in == EACH_AT_ROOT) {
        origin.there = work->rank * work->sent.step;
    }
    return origin;
}

/* A sum of n terms is n times rank 0's input, plus 0 + 1 + ... + (n - 1). */
static bool block_is_right(const workload_t *work, int block)
{
    const origin_t origin = origin_of(work, block);
    const int terms = terms_here(work);
    const int shift = terms * (terms - 1) / 2;
    /* The shorter run divides the longer. */
    const int run = work->sent.run < work->received.run ? work->sent.run : work->received.run;
    const int length = run < origin.length ? run : origin.length;
    const int gap = work->traits->data == VECTOR ? run : 0;

    int wrong = 0;
    for (int first = 0; first < origin.length; first += run) {
        const float *found = work->out + origin.here + shape_place(&work->received, first);
        const int there = origin.there + shape_place(&work->sent, first);
        for (int i = 0; i < length; i++) {
            wrong +=
                found[i] != (float)(input(origin.rank, there + i, work->fills) * terms + shift);
        }
        for (int i = 0; i < gap; i++) {
            wrong += found[run + i] != GAP;
        }
    }
    return wrong == 0;
}

bool contents_are_right(const workload_t *work)
{
    if (work->traits->data == PAIRS) {
        return pairs_are_right(work);
    }
    for (int block = 0; block < blocks_here(work, work->traits->out); block++) {
        if (!block_is_right(work, block)) {
            return false;
        }
    }
    return true;
}
