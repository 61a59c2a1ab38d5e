/* Reductions in which every member sends to every other at once, and combines what it gets with the
 * canonical bracketing. They take the fewest rounds, which is what counts in a node. */
#ifndef MV2_ALGOS_PATTERNS_LINEAR_SUM_H
#define MV2_ALGOS_PATTERNS_LINEAR_SUM_H

#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"

/* Each member sums its one of all `parts`, or with NULL the whole vector. For two members or
 * more. */
void mv2_combine_linearly(mv2_builder_t *plan, const mv2_group_t *group, const mv2_call_t *call,
                          const mv2_parts_t *parts, mv2_span_t result);

/* Two members send the same messages in the doubling and halving forms, and combine them as they
 * arrive. */
bool mv2_is_pair(const mv2_stage_t *stage);

#endif
