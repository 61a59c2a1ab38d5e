/* One execution of a plan. */
#ifndef MV2_ENGINE_RUN_H
#define MV2_ENGINE_RUN_H

#include "engine/run_state.h"

/* Goes as far as it can. If it `may_linger`, it waits some microseconds for a short message. True
 * if the run has ended. */
bool mv2_run_start(mv2_run_t *run, bool may_linger);

/* Whether it can begin on a fast path. */
static inline bool mv2_run_is_straight(const mv2_run_t *run)
{
    return run->plan->lane_count == 1 && !(run->plan->shares_scratch | run->mismatched);
}

/* Whether that is the one for plain buffers and kernels. */
static inline bool mv2_run_is_simple(const mv2_run_t *run)
{
    const uintptr_t layouts = (uintptr_t)run->layouts[MV2_SRC] | (uintptr_t)run->layouts[MV2_DST];
    return layouts == 0 && run->reduction.kind == MV2_BY_KERNEL && mv2_run_is_straight(run);
}

/* mv2_run_start() for such a run. True only if it has ended there, and so is not mismatched. */
bool mv2_run_start_simple(mv2_run_t *run, bool may_linger);

/* Polls the transports once, and goes on as far as it can. True if anything moved. */
bool mv2_run_progress(mv2_run_t *run);

/* A run never ends if its engine has failed. */
static inline bool mv2_run_ended(const mv2_run_t *run)
{
    return run->running == 0;
}

/* Gives up a run that has not ended. Only a cancellable run's buffers are certainly free after
 * this. */
void mv2_run_abandon(mv2_run_t *run);

#endif
