/* For an owner of many runs, who would give turns only to those that can move. Such a run is either
 * asleep or in the engine's queue of those awake, and wakes when a lane's last transfer ends.
 *
 * Waking is a hint. A run may also move for reasons that wake nobody, so its owner must still come
 * by now and then. */
#ifndef MV2_ENGINE_SLEEP_H
#define MV2_ENGINE_SLEEP_H

#include "engine/run_state.h"

/* Before any of the others; again does no harm. Until then, transfers pay nothing for this. */
void mv2_engine_allow_sleep(mv2_engine_t *engine);

/* For a run that is neither asleep nor in the queue. */
void mv2_run_put_aside(mv2_run_t *run, bool asleep);

/* Leaves it neither. */
void mv2_run_take_back(mv2_run_t *run);

/* NULL if the queue is empty. */
mv2_run_t *mv2_engine_first_awake(const mv2_engine_t *engine);

/* For a run that has started and is asleep: whether it needs a transfer to end before it moves. */
bool mv2_run_is_blocked(const mv2_run_t *run);

#endif
