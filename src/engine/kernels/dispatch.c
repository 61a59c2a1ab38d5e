/* Which sets this processor can run. */
#include "engine/kernels/sets.h"

const mv2_kernels_t *mv2_kernels_at(size_t index)
{
    const mv2_kernels_t *usable[3];
    size_t count = 0;

#ifdef __x86_64__
    /* The features are those named in CMakeLists.txt. Each test covers the kernel's support too. */
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        usable[count++] = &mv2_kernels_avx512;
    }
    if (__builtin_cpu_supports("avx2")) {
        usable[count++] = &mv2_kernels_avx2;
    }
#endif
    usable[count++] = &mv2_kernels_portable;
    return index < count ? usable[index] : NULL;
}
