/* MAXLOC and MINLOC. They only choose between their operands, so all sets share them. */
#ifndef MV2_ENGINE_KERNELS_LOCATIONS_H
#define MV2_ENGINE_KERNELS_LOCATIONS_H

#include "engine/kernels/kernels.h"

/* X(type, value's element, index's element), for the pairs whose C struct has no gap */
#define MV2_DENSE_PAIRS(X)      \
    X(MV2_FLOAT_INT, f32, i32)  \
    X(MV2_INT32_PAIR, i32, i32) \
    X(MV2_INT64_PAIR, i64, i64) \
    X(MV2_FLOAT_PAIR, f32, f32) \
    X(MV2_DOUBLE_PAIR, f64, f64)

/* and for those that have one. */
#define MV2_PADDED_PAIRS(X)     \
    X(MV2_INT16_INT, i16, i32)  \
    X(MV2_INT64_INT, i64, i32)  \
    X(MV2_DOUBLE_INT, f64, i32) \
    X(MV2_LONG_DOUBLE_INT, f128, i32)

#define MV2_DECLARE_PACKED(type, V, I) mv2_combine_fn mv2_##V##_##I##_max, mv2_##V##_##I##_min;
#define MV2_DECLARE_PADDED(type, V, I) \
    mv2_combine_padded_fn mv2_##V##_##I##_padded_max, mv2_##V##_##I##_padded_min;

MV2_DENSE_PAIRS(MV2_DECLARE_PACKED)
MV2_PADDED_PAIRS(MV2_DECLARE_PACKED)
MV2_PADDED_PAIRS(MV2_DECLARE_PADDED)

#endif
