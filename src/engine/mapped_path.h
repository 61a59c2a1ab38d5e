/* The fast path of a run that has a layout, or a reduction other than a plain kernel's. */
#ifndef MV2_ENGINE_MAPPED_PATH_H
#define MV2_ENGINE_MAPPED_PATH_H

#include "engine/run_state.h"

/* As mv2_fast_path(). It stops if the engine fails. */
const mv2_step_t *mv2_mapped_path(const mv2_run_t *run, uint32_t polls);

#endif
