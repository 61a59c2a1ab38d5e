/* A made-up call of a whole team, from which each rank's request and plan follow. */
#ifndef MV2_TOOLS_TRIAL_H
#define MV2_TOOLS_TRIAL_H

#include "algos/registry.h"
#include "prover/prover.h"
#include "tools/graphs.h"

/* Up to here, the proof of any plan that mv2_trial_is_provable() lets through fits in 2 GiB. */
enum { MV2_MAX_PROOF_RANKS = 4096 };

/* The blocks of a v-collective. */
typedef enum mv2_spread {
    MV2_EVEN,      /* as equal as they can be, one behind the other */
    MV2_UNEVEN,    /* of random lengths, some empty */
    MV2_SCATTERED, /* the same, out of order, with gaps, and from a negative displacement on */
    MV2_SPREAD_COUNT
} mv2_spread_t;

typedef struct mv2_trial {
    const mv2_topology_t *topology;
    mv2_collective_t collective;
    mv2_rank_t root;
    /* What rules select by, or a block where they select by nothing. Whole elements, and whole
     * blocks of them in a reduce_scatter. Uneven blocks only come near it. */
    uint64_t bytes;
    uint64_t element;
    bool in_place, commutative;
    mv2_spread_t spread;
    uint64_t seed;
    mv2_choice_t choice;
    mv2_graph_shape_t shape; /* of a neighbourhood collective's graph */
    /* From mv2_trial_start(). */
    mv2_graph_t *graphs; /* by rank */
    mv2_extent_t *extents;
    uint32_t row_length; /* the most blocks on a side */
} mv2_trial_t;

/* Whether a collective's `bytes` are those of all ranks' blocks together. */
bool mv2_counts_all_blocks(mv2_collective_t collective);

/* False if memory is short. */
bool mv2_trial_start(mv2_trial_t *trial);
void mv2_trial_release(mv2_trial_t *trial);

mv2_call_t mv2_trial_call(mv2_trial_t *trial, mv2_rank_t rank);

/* The rest needs a choice that fits. */

mv2_conjecture_t mv2_trial_conjecture(mv2_trial_t *trial);

/* Release with free(). NULL on error. */
mv2_plan_t *mv2_trial_plan(mv2_trial_t *trial, mv2_rank_t rank, mv2_error_t *error);

/* With repeats unrolled. Not an integer, so that no plan can overflow it. */
double mv2_plan_length(const mv2_plan_t *plan);

/* Whether a proof would fit in 2 GiB and some seconds, going by a sample of the ranks. */
bool mv2_trial_is_provable(mv2_trial_t *trial);

#endif
