/* Tells the engine what lies round each step. A hint changes a plan's speed, not its result. */
#ifndef MV2_PLAN_HINTS_H
#define MV2_PLAN_HINTS_H

#include "plan/plan.h"

/* Sets `busy`, `fans` and `sends_follow` in all steps. */
void mv2_plan_add_hints(mv2_plan_t *plan);

#endif
