/* The direct scatter, with which other collectives end. */
#ifndef MV2_ALGOS_SCATTER_DIRECT_H
#define MV2_ALGOS_SCATTER_DIRECT_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_scatter_direct;

#endif
