/* Runs all ranks' plans for one call on symbols, and says whether they are right. */
#ifndef MV2_PROVER_PROVER_H
#define MV2_PROVER_PROVER_H

#include "base/error.h"
#include "prover/conjecture.h"

/* True if the conjecture holds. Otherwise `error` names the fault, with its rank and step.
 * Steps count from 1 in each lane, with repeats unrolled. */
bool mv2_prove(const mv2_conjecture_t *conjecture, mv2_cost_t *cost, mv2_error_t *error);

/* The same, showing each message to `observer`. They do not come in the order of their rounds. */
bool mv2_prove_observed(const mv2_conjecture_t *conjecture, const mv2_observer_t *observer,
                        mv2_cost_t *cost, mv2_error_t *error);

#endif
