/* Element-wise reductions, in one set for each width of vector.
 *
 * Ranks on unlike processors must reach the same result, so every set gives the same bits, wherever
 * in a buffer an element lies:
 * - integers wrap, and logical operations give 0 or 1;
 * - each floating-point operation is rounded by itself, to nearest even;
 * - a sum or product of two NaNs is the left one;
 * - MAX and MIN give the right operand unless the left one is strictly greater or less;
 * - so do MAXLOC and MINLOC with whole pairs, but of equal values the lower index wins;
 * - a complex product is C's: (ac - bd) + (ad + bc)i, and where both parts of that are NaN,
 *   infinities are recovered as in Annex G. That of halves is the one of floats, rounded once;
 * - the padding of a long double is written as zeros. */
#ifndef MV2_ENGINE_KERNELS_KERNELS_H
#define MV2_ENGINE_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/place.h"

typedef enum mv2_type {
    MV2_INT8,
    MV2_INT16,
    MV2_INT32,
    MV2_INT64,
    MV2_UINT8,
    MV2_UINT16,
    MV2_UINT32,
    MV2_UINT64,
    MV2_BFLOAT16,
    MV2_FLOAT,
    MV2_DOUBLE,
    MV2_LONG_DOUBLE,
    MV2_FLOAT_COMPLEX,
    MV2_DOUBLE_COMPLEX,
    MV2_LONG_DOUBLE_COMPLEX,
    MV2_INT128,
    MV2_HALF, /* IEEE's binary16 */
    MV2_QUAD, /* and its binary128 */
    MV2_HALF_COMPLEX,
    MV2_QUAD_COMPLEX,
    /* A value and its index. */
    MV2_INT16_INT,
    MV2_INT64_INT,
    MV2_FLOAT_INT,
    MV2_DOUBLE_INT,
    MV2_LONG_DOUBLE_INT,
    MV2_INT32_PAIR,
    MV2_INT64_PAIR,
    MV2_FLOAT_PAIR,
    MV2_DOUBLE_PAIR,
    MV2_TYPE_COUNT
} mv2_type_t;

typedef enum mv2_operation {
    MV2_SUM,
    MV2_PROD,
    MV2_MAX,
    MV2_MIN,
    MV2_LAND,
    MV2_LOR,
    MV2_LXOR,
    MV2_BAND,
    MV2_BOR,
    MV2_BXOR,
    MV2_MAXLOC,
    MV2_MINLOC,
    MV2_OPERATION_COUNT
} mv2_operation_t;

/* `target` is the very same as `left` or `right`, or apart from both. Any alignment will do. */
typedef void mv2_combine_fn(void *target, const void *left, const void *right, uint64_t bytes);

/* The same for pairs whose C struct has a gap. A place with a layout holds such structs, and their
 * gaps are not touched. */
typedef void mv2_combine_padded_fn(const mv2_place_t *target, const mv2_place_t *left,
                                   const mv2_place_t *right, uint64_t bytes);

/* A user's function, whose target is apart from both operands. False if it failed. */
typedef bool mv2_user_combine_fn(const void *type, void *target, const void *left,
                                 const void *right, uint64_t count);

/* The last step of an average: true division, toward zero for integers. `divisor` is not 0. */
typedef void mv2_divide_fn(void *data, uint64_t bytes, uint32_t divisor);

typedef struct mv2_kernels {
    const char *name;
    mv2_combine_fn *combine[MV2_TYPE_COUNT][MV2_OPERATION_COUNT]; /* NULL where undefined */
    mv2_combine_padded_fn *combine_padded[MV2_TYPE_COUNT][MV2_OPERATION_COUNT];
    mv2_divide_fn *divide[MV2_TYPE_COUNT]; /* NULL for pairs */
} mv2_kernels_t;

/* The sets that this processor can run, widest first and "portable" last, then NULL. */
const mv2_kernels_t *mv2_kernels_at(size_t index);

#endif
