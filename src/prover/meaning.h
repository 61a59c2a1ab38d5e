/* What each collective must do. It is worked out from the requests alone, not from mv2_call_from(),
 * so that a mistake there cannot hide one in a plan. */
#ifndef MV2_PROVER_MEANING_H
#define MV2_PROVER_MEANING_H

#include "plan/call.h"
#include "prover/history.h"
#include "prover/terms.h"

/* No block, one, or one for each rank or edge. */
typedef struct mv2_side {
    mv2_blocks_t blocks;
    uint32_t count;
    const mv2_edge_t *edges; /* if set, only the blocks that these name belong to it */
} mv2_side_t;

typedef struct mv2_duty {
    mv2_side_t input, output;
    const mv2_neighbors_t *neighbors; /* if the call has a graph */
    uint64_t first_symbol;            /* of its input */
    uint64_t shift;                   /* the symbol of each byte of input, less its address */
} mv2_duty_t;

typedef struct mv2_meaning {
    mv2_collective_t collective;
    mv2_rank_t ranks, root;
    mv2_duty_t *duties; /* by rank */
    mv2_terms_t terms;
    mv2_rank_sets_t sets;
    mv2_range_map_t agreed; /* allreduce: by position, one more than the term that a rank got */
    mv2_data_t result;
} mv2_meaning_t;

/* `meaning` is zeroed, and must be released whatever the result. It borrows extents and graphs. */
bool mv2_meaning_start(mv2_meaning_t *meaning, const mv2_request_t *requests, mv2_rank_t ranks,
                       mv2_error_t *fault);
void mv2_meaning_release(mv2_meaning_t *meaning);

/* Gives a rank its input, and its rights (mv2_right_t) in the call's buffers. */
bool mv2_meaning_prepare(const mv2_meaning_t *meaning, mv2_rank_t rank, mv2_range_map_t *contents,
                         mv2_range_map_t *rights);

/* Whether a rank that has ended holds, or has heard, what it should. */
bool mv2_meaning_check(mv2_meaning_t *meaning, mv2_rank_t rank, mv2_range_map_t *contents,
                       mv2_history_t history, mv2_error_t *fault);

#endif
