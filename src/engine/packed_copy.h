/* Local copies in which a side has a layout. */
#ifndef MV2_ENGINE_PACKED_COPY_H
#define MV2_ENGINE_PACKED_COPY_H

#include "engine/run_state.h"

static inline bool mv2_step_has_layout(const mv2_run_t *run, const mv2_step_t *step)
{
    return run->layouts[step->target.buffer] != NULL || run->layouts[step->source.buffer] != NULL;
}

/* For a copy, strided or not. It pauses to poll while the lane has transfers under way. */
void mv2_copy_packed(const mv2_run_t *run, const mv2_lane_t *lane, const mv2_step_t *step);

/* To the start of its buffer, which it may overlap. */
void mv2_move_to_front(const mv2_run_t *run, mv2_span_t span);

#endif
