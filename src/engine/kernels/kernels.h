/* Element-wise reductions, in one set for each width of vector.
 *
 * Ranks on unlike processors must reach the same result, so every set gives the same bits, wherever
 * in a buffer an element lies:
 * - integers wrap, and logical operations give 0 or 1;
 * - each floating-point operation is rounded by itself, to nearest even;
 * - a sum or product of two NaNs is the left one;
 * - MAX and MIN give the right operand unless the left one is strictly greater or less;
 * - a complex product is C's: (ac - bd) + (ad + bc)i, and where both parts of that are NaN,
 *   infinities are recovered as in Annex G;
 * - the padding of a long double is written as zeros. */
#ifndef MV2_ENGINE_KERNELS_KERNELS_H
#define MV2_ENGINE_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    MV2_OPERATION_COUNT
} mv2_operation_t;

/* `target` is the very same as `left` or `right`, or apart from both. Any alignment will do. */
typedef void mv2_combine_fn(void *target, const void *left, const void *right, uint64_t bytes);

/* A user's function, whose target is apart from both operands. False if it failed. */
typedef bool mv2_user_combine_fn(const void *type, void *target, const void *left,
                                 const void *right, uint64_t count);

/* The last step of an average: true division, toward zero for integers. `divisor` is not 0. */
typedef void mv2_divide_fn(void *data, uint64_t bytes, uint32_t divisor);

typedef struct mv2_kernels {
    const char *name;
    mv2_combine_fn *combine[MV2_TYPE_COUNT][MV2_OPERATION_COUNT]; /* NULL where undefined */
    mv2_divide_fn *divide[MV2_TYPE_COUNT];
} mv2_kernels_t;

/* The sets that this processor can run, widest first and "portable" last, then NULL. */
const mv2_kernels_t *mv2_kernels_at(size_t index);

#endif
