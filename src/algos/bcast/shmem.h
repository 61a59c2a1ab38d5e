/* The bcast through shared memory, which ends other two-level collectives too. */
#ifndef MV2_ALGOS_BCAST_SHMEM_H
#define MV2_ALGOS_BCAST_SHMEM_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_bcast_shmem;

#endif
