/* The fanin that begins a two-level barrier. */
#ifndef MV2_ALGOS_FANIN_H
#define MV2_ALGOS_FANIN_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_fanin_knomial;

#endif
