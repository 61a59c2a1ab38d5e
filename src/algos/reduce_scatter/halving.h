/* Recursive halving, which `linear` falls back on for two members. */
#ifndef MV2_ALGOS_REDUCE_SCATTER_HALVING_H
#define MV2_ALGOS_REDUCE_SCATTER_HALVING_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_reduce_scatter_recursive_halving;

#endif
