/* The fanout that ends a two-level barrier. */
#ifndef MV2_ALGOS_FANOUT_H
#define MV2_ALGOS_FANOUT_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_fanout_knomial;

#endif
