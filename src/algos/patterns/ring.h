/* Rings: every virtual rank sends only to the next, and receives only from the one before. */
#ifndef MV2_ALGOS_PATTERNS_RING_H
#define MV2_ALGOS_PATTERNS_RING_H

#include "algos/patterns/parts.h"
#include "algos/patterns/virtual_ranks.h"

/* The part of the virtual rank `hops` before this one, for `hops` up to the number of virtual
 * ranks. */
mv2_span_t mv2_ring_part(const mv2_virtual_ranks_t *vranks, const mv2_parts_t *parts,
                         mv2_rank_t hops);

/* One hop of an allgather: sends the part from `hop` virtual ranks back on, and waits for the
 * next. */
void mv2_ring_forward(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                      const mv2_parts_t *parts, mv2_rank_t hop);

/* Fills all `parts` on every virtual rank, each of which has its own. */
void mv2_ring_allgather(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                        const mv2_parts_t *parts);

/* Reduces this virtual rank's part of all `input`s into `result`, in bounded scratch. */
void mv2_ring_reduce_scatter(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                             const mv2_parts_t *input, uint64_t element, mv2_span_t result);

#endif
