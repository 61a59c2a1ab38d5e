/* What becomes of a run when the ranks disagree about its size. */
#ifndef MV2_ENGINE_MISMATCH_H
#define MV2_ENGINE_MISMATCH_H

#include "engine/run_state.h"

/* A mismatch stalls a run, and only this ends it. Its owner calls it whenever the run has been idle
 * for a while; mostly it just reads a clock. If the run's tag has no mark, a mismatch fails the
 * engine. */
void mv2_run_watch(mv2_run_t *run, mv2_rank_t peer_count);

/* For a run that has `given_up`. True once nobody can touch its buffers any more. */
bool mv2_mismatch_is_over(const mv2_run_t *run);

#endif
