/* Allgathers and alltoalls that send each block straight to its owner. In step i, from 1 to p - 1,
 * a member sends to one peer and receives from one. They differ in the pairing, and in how many
 * steps are under way at once. */
#ifndef MV2_ALGOS_PATTERNS_EXCHANGE_H
#define MV2_ALGOS_PATTERNS_EXCHANGE_H

#include "algos/hierarchy/stage.h"

/* All steps at once. */
void mv2_exchange_linear(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call);

/* One step at a time, to the member i ahead. */
void mv2_exchange_shifted(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call);

/* One step at a time, with rank XOR i; shifted unless p is a power of two. */
void mv2_exchange_pairwise(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call);

/* Four steps at a time. */
void mv2_exchange_batched(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call);

#endif
