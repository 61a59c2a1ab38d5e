/* The allreduces by doubling and halving, which others fall back on for two members. */
#ifndef MV2_ALGOS_ALLREDUCE_DOUBLING_H
#define MV2_ALGOS_ALLREDUCE_DOUBLING_H

#include "algos/hierarchy/stage.h"

mv2_build_stage_t mv2_allreduce_recursive_doubling;
mv2_build_stage_t mv2_allreduce_reduce_scatter_allgather;

#endif
