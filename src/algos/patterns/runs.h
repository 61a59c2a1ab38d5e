/* Runs of consecutive members or blocks, and how to cut one into nearly equal shares. */
#ifndef MV2_ALGOS_PATTERNS_RUNS_H
#define MV2_ALGOS_PATTERNS_RUNS_H

#include "base/numbers.h"
#include "plan/topology.h"

typedef struct mv2_rank_run {
    mv2_rank_t first, count;
} mv2_rank_run_t;

/* Share `index` of `shares`. Their lengths differ by one at most. */
static inline mv2_rank_run_t mv2_share(mv2_rank_run_t run, mv2_rank_t shares, mv2_rank_t index)
{
    const mv2_rank_t start = (mv2_rank_t)((uint64_t)run.count * index / shares);
    const mv2_rank_t end = (mv2_rank_t)((uint64_t)run.count * (index + 1) / shares);
    return (mv2_rank_run_t){run.first + start, end - start};
}

/* The index of the share that `member` lies in. */
static inline mv2_rank_t mv2_share_of(mv2_rank_run_t run, mv2_rank_t shares, mv2_rank_t member)
{
    return (mv2_rank_t)(((uint64_t)(member - run.first + 1) * shares - 1) / mv2_max(run.count, 1));
}

static inline uint32_t mv2_rounds_at(mv2_rank_t count, uint32_t radix)
{
    uint32_t rounds = 0;
    for (uint64_t reach = 1; reach < count; reach *= radix) {
        rounds++;
    }
    return rounds;
}

/* The least radix that takes no more rounds than `radix` does: 16 members at radix 8 go by 4 and 4,
 * which is 6 messages each, and not by 8 and 2, which is 8. */
static inline uint32_t mv2_fan(mv2_rank_t count, uint32_t radix)
{
    const uint32_t rounds = mv2_rounds_at(count, radix);
    uint32_t fan = 2;
    while (mv2_rounds_at(count, fan) > rounds) {
        fan++;
    }
    return fan;
}

#endif
