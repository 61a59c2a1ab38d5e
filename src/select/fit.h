/* From an algorithm's name to a whole choice, and from there to one that a call can run. */
#ifndef MV2_SELECT_FIT_H
#define MV2_SELECT_FIT_H

#include "select/decision.h"

/* What naming only `algorithm` means: flat if it can be, otherwise two-level with the usual other
 * stage, and with default parameters. */
mv2_choice_t mv2_choice_of(mv2_collective_t collective, const mv2_algorithm_t *algorithm);

/* Makes the choice two-level, with `intra` at its default radix. */
void mv2_choice_set_intra(mv2_choice_t *choice, const mv2_algorithm_t *intra);

/* Makes the choice two-level, with the collective's default stage inside nodes. */
void mv2_choice_set_default_intra(mv2_choice_t *choice, mv2_collective_t collective);

void mv2_decision_note(mv2_decision_t *decision, const char *wanted, const char *taken,
                       const char *need);

/* Substitutes until the decision's choice fits, and notes each step. */
void mv2_decision_fit(mv2_decision_t *decision, const mv2_topology_t *topology,
                      const mv2_call_t *call);

#endif
