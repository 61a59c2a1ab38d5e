/* The sets, whether or not this processor can run them. Each is one compilation of set.c. */
#ifndef MV2_ENGINE_KERNELS_SETS_H
#define MV2_ENGINE_KERNELS_SETS_H

#include "engine/kernels/kernels.h"

extern const mv2_kernels_t mv2_kernels_portable;
#ifdef __x86_64__
extern const mv2_kernels_t mv2_kernels_avx2;
extern const mv2_kernels_t mv2_kernels_avx512;
#endif

#endif
