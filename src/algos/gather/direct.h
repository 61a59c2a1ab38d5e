/* The direct gather, which other collectives run inside a node. */
#ifndef MV2_ALGOS_GATHER_DIRECT_H
#define MV2_ALGOS_GATHER_DIRECT_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_gather_direct;

#endif
