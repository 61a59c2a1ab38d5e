/* The reduce by NUMA domains, which an allreduce runs inside a node too. */
#ifndef MV2_ALGOS_REDUCE_NUMA_H
#define MV2_ALGOS_REDUCE_NUMA_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_reduce_numa;

#endif
