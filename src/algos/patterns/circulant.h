/* Traeff's circulant reduce-scatter and allgather, at any radix k: ceil(log_k p) rounds and p - 1
 * parts from each member, whatever p is.
 *
 * A member looks after an arc of parts, from its own on round the group. A round of the
 * reduce-scatter cuts the arc in k, keeps the first cut, and sends each other one to the member at
 * which it starts. With 7 members and k = 2, the arcs have 7, 4, 2 and 1 parts. The allgather runs
 * the same rounds backwards. Parts stay in their places, so an arc that passes the last part is two
 * messages. */
#ifndef MV2_ALGOS_PATTERNS_CIRCULANT_H
#define MV2_ALGOS_PATTERNS_CIRCULANT_H

#include "algos/patterns/parts.h"

/* Reduces this member's part of all `input`s into `result`, in no particular order. `work` is as
 * long as the input and may be the input. Two members do not touch it. */
void mv2_circulant_reduce_scatter(mv2_builder_t *plan, const mv2_group_t *group, uint32_t radix,
                                  mv2_parts_t input, mv2_span_t work, mv2_span_t result);

/* Fills all `parts` on every member, each of which has its own. */
void mv2_circulant_allgather(mv2_builder_t *plan, const mv2_group_t *group, uint32_t radix,
                             const mv2_parts_t *parts);

#endif
