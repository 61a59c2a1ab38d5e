/* The reduces that other collectives run as a stage. A member that is not the root may offer a
 * `dst`, as room to work in. */
#ifndef MV2_ALGOS_REDUCE_TREES_H
#define MV2_ALGOS_REDUCE_TREES_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_reduce_binomial;
mv2_build_stage_t mv2_reduce_shmem;
mv2_build_stage_t mv2_reduce_knomial;
mv2_build_stage_t mv2_reduce_redscat_gather;

#endif
