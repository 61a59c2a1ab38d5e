/* What a lane has learnt from the messages that it has waited for. */
#ifndef MV2_PROVER_HISTORY_H
#define MV2_PROVER_HISTORY_H

#include "plan/topology.h"
#include "prover/array.h"

typedef struct mv2_history {
    uint32_t round; /* the longest chain of messages that led here */
    uint32_t heard; /* the set of ranks known to have begun; set r holds rank r alone */
} mv2_history_t;

/* Sets of ranks, which never change. If left zeroed, it keeps none and only rounds are counted. */
typedef struct mv2_rank_sets {
    size_t words_each;
    MV2_ARRAY(uint64_t) words;
} mv2_rank_sets_t;

bool mv2_rank_sets_start(mv2_rank_sets_t *sets, mv2_rank_t ranks);
bool mv2_history_add(mv2_rank_sets_t *sets, mv2_history_t *history, mv2_history_t more);
bool mv2_has_heard(const mv2_rank_sets_t *sets, mv2_history_t history, mv2_rank_t rank);

#endif
