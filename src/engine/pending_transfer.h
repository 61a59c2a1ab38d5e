/* Transfers on behalf of a lane: the choice of transport, and what each one cannot do itself. */
#ifndef MV2_ENGINE_PENDING_TRANSFER_H
#define MV2_ENGINE_PENDING_TRANSFER_H

#include "engine/run_state.h"

/* Each adds to the lane's `pending` whatever it cannot end at once. */
void mv2_start_send(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step, mv2_rank_t peer);
void mv2_start_publish(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step);
void mv2_start_receive(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step);

/* Applies a user's operation to what has come of the run's messages over shared memory, while that
 * is still in the cache. True if there was anything. */
bool mv2_reduce_arrivals(mv2_run_t *run);

/* Finishes the lane's transfers, once none is pending. False if a reduction must wait. */
bool mv2_finish_transfers(mv2_run_t *run, mv2_lane_t *lane);

#endif
