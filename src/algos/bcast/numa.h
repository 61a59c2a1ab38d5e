/* The bcast by NUMA domains, which also spreads an allreduce's result. */
#ifndef MV2_ALGOS_BCAST_NUMA_H
#define MV2_ALGOS_BCAST_NUMA_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_bcast_numa;

#endif
