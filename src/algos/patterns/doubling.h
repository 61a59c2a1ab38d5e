/* Recursive doubling and halving. In the round of width w, a power of two, the virtual ranks form
 * aligned runs of w, and the partner of v is v XOR w, in the neighbouring run. */
#ifndef MV2_ALGOS_PATTERNS_DOUBLING_H
#define MV2_ALGOS_PATTERNS_DOUBLING_H

#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"
#include "algos/patterns/virtual_ranks.h"

/* The run of `vrank` in a round. The last runs may be short or empty. */
mv2_rank_run_t mv2_run_of(const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank, mv2_rank_t width);

/* Starts a swap with the neighbouring run, whose virtual ranks all send the same. Where that run is
 * short, a virtual rank without a partner receives from one in its own run: so wait, and then call
 * mv2_pass_on_swap() with the same `incoming`. */
void mv2_start_swap(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t width,
                    mv2_span_t outgoing, mv2_span_t incoming);
void mv2_pass_on_swap(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t width,
                      mv2_span_t incoming);

/* Fills all `parts` on every virtual rank. This virtual rank's part is at `own`, which may be its
 * final place. */
void mv2_doubling_allgather(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                            const mv2_parts_t *parts, mv2_span_t own);

/* Reduces this virtual rank's part of all `input`s into `result`, among a power of two of virtual
 * ranks, with the farthest partner first. `work` is as long as the input and may be the input. Two
 * virtual ranks do not touch it. */
void mv2_halving_reduce_scatter(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks,
                                mv2_parts_t input, mv2_span_t work, mv2_span_t result);

#endif
