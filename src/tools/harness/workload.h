/* One rank's buffers and UCC arguments for an exercise, with new data for every call. */
#ifndef MV2_TOOLS_HARNESS_WORKLOAD_H
#define MV2_TOOLS_HARNESS_WORKLOAD_H

#include "tools/harness/exercise.h"

typedef struct mv2_workload {
    mv2_exercise_t exercise;
    mv2_rank_t rank, ranks;
    ucc_coll_args_t args;
    char *buffers[2];
    char *input, *output; /* within them; NULL if this rank has none */
    uint64_t *counts;     /* and, behind them, the displacements */
    uint64_t turn;
    mv2_pattern_t pattern;
} mv2_workload_t;

/* The most bytes that any rank's buffers take. */
uint64_t mv2_workload_bytes(const mv2_exercise_t *exercise, mv2_rank_t ranks);

mv2_workload_t *mv2_workload_create(const mv2_exercise_t *exercise, mv2_rank_t rank,
                                    mv2_rank_t ranks);
void mv2_workload_destroy(mv2_workload_t *workload);

/* Writes the next call's input, as an application would. All ranks do so equally often. */
void mv2_workload_rewrite(mv2_workload_t *workload);

bool mv2_workload_is_right(const mv2_workload_t *workload);

#endif
