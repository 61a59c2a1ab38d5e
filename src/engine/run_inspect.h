/* Where a run stands, for whoever wants to know why it takes so long. Both accept NULL. */
#ifndef MV2_ENGINE_RUN_INSPECT_H
#define MV2_ENGINE_RUN_INSPECT_H

#include "engine/run_state.h"

/* Changes when the run moves. Its way through one message of UCX's does not show. */
uint64_t mv2_run_position(const mv2_run_t *run);

/* Shows `visit` the peer of each transfer that has not ended. */
void mv2_run_visit_awaited(const mv2_run_t *run, void (*visit)(void *argument, mv2_rank_t peer),
                           void *argument);

#endif
