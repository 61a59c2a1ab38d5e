/* Proves every choice that the registry allows for a collective, each on a range of calls. */
#ifndef MV2_TOOLS_SWEEP_H
#define MV2_TOOLS_SWEEP_H

#include "tools/trial.h"

/* On one choice that fits at least one call. It holds if it has proofs and no fault. */
typedef struct mv2_sweep_verdict {
    mv2_collective_t collective;
    mv2_choice_t choice;
    uint32_t proofs;
    mv2_error_t fault; /* the first, with its call */
} mv2_sweep_verdict_t;

typedef struct mv2_sweep {
    const mv2_topology_t *topology; /* of at most MV2_MAX_PROOF_RANKS */
    const mv2_algorithm_t *only;    /* if set, just the choices in which it has a role */
    uint32_t calls;                 /* for each choice, drawn from all that fit and are provable */
    bool all_roots;                 /* and one small call from every root */
    uint32_t radix; /* if set, the only one; otherwise 2, 3, 4 and 8, in all pairs */
    void (*report)(void *context, const mv2_sweep_verdict_t *verdict);
    void *context;
} mv2_sweep_t;

/* All calls and all roots for a small team, and ever fewer for larger ones. */
mv2_sweep_t mv2_sweep_of(const mv2_topology_t *topology);

void mv2_sweep_run(const mv2_sweep_t *sweep, mv2_collective_t collective);

#endif
