/* One execution of a plan. */
#ifndef MV2_ENGINE_RUN_H
#define MV2_ENGINE_RUN_H

#include "engine/run_state.h"

/* Goes as far as it can. If it `may_linger`, it waits some microseconds for a short message. True
 * if the run has ended. */
bool mv2_run_start(mv2_run_t *run, bool may_linger);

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
