/* One set of kernels, named by MV2_SET. They are plain loops, which the compiler vectorises for the
 * instructions that it is given. */
#include <stdbool.h>

#include "base/numbers.h"
#include "engine/kernels/complex_product.h"
#include "engine/kernels/elements.h"
#include "engine/kernels/locations.h"
#include "engine/kernels/sets.h"

/* No iteration reads what another writes, even in place. Unless told so, compilers test the buffers
 * for overlap and run scalar code when they find it. */
#define INDEPENDENT _Pragma("omp simd")
#define INDEPENDENT_BUT_FOR_NANS _Pragma("omp simd reduction(+ : nans)")

/* Defines T_name_one, which is `result` of elements a and b, and the kernel T_name. */
#define COMBINE(T, name, result)                                                                   \
    static inline T##_value T##_##name##_one(T##_value a, T##_value b)                             \
    {                                                                                              \
        return result;                                                                             \
    }                                                                                              \
    static inline void T##_##name##_at(void *target, const void *left, const void *right,          \
                                       uint64_t index)                                             \
    {                                                                                              \
        T##_store(target, index, T##_##name##_one(T##_load(left, index), T##_load(right, index))); \
    }                                                                                              \
    static void T##_##name(void *target, const void *left, const void *right, uint64_t bytes)      \
    {                                                                                              \
        /* One or two numbers, the commonest call, need not pay for the loop's set-up. */          \
        if (bytes - 1 < 2 * (uint64_t)T##_BYTES) {                                                 \
            T##_##name##_at(target, left, right, 0);                                               \
            if (bytes > T##_BYTES) {                                                               \
                T##_##name##_at(target, left, right, 1);                                           \
            }                                                                                      \
            return;                                                                                \
        }                                                                                          \
        INDEPENDENT                                                                                \
        for (uint64_t i = 0; i < bytes / T##_BYTES; i++) {                                         \
            T##_##name##_at(target, left, right, i);                                               \
        }                                                                                          \
    }

#define DIVIDE(T, wide)                                                               \
    static void T##_divide(void *data, uint64_t bytes, uint32_t divisor)              \
    {                                                                                 \
        INDEPENDENT                                                                   \
        for (uint64_t i = 0; i < bytes / T##_BYTES; i++) {                            \
            T##_store(data, i, (T##_value)((wide)T##_load(data, i) / (wide)divisor)); \
        }                                                                             \
    }

/* `wide` is the type to divide in. */
#define ORDERED(T, wide)                        \
    COMBINE(T, max, (T##_value)(a > b ? a : b)) \
    COMBINE(T, min, (T##_value)(a < b ? a : b)) \
    DIVIDE(T, wide)

/* These serve signed integers too: the bits are the same, and unsigned overflow is defined. The
 * factor of 1U keeps narrow operands from being promoted to int. */
#define MODULAR(T)                                     \
    COMBINE(T, sum, (T##_value)(a + b))                \
    COMBINE(T, prod, (T##_value)(1U * a * b))          \
    COMBINE(T, land, (T##_value)((a != 0) & (b != 0))) \
    COMBINE(T, lor, (T##_value)((a | b) != 0))         \
    COMBINE(T, lxor, (T##_value)((a != 0) ^ (b != 0))) \
    COMBINE(T, band, (T##_value)(a & b))               \
    COMBINE(T, bor, (T##_value)(a | b))                \
    COMBINE(T, bxor, (T##_value)(a ^ b))

/* Of two NaNs the hardware keeps its first operand, and the compiler may swap operands in one loop
 * and not in another. So two NaNs never meet. */
#define UNLESS_NAN(a, b) (__builtin_isnan(a) ? 0 : (b))

#define REAL(T)                           \
    COMBINE(T, sum, a + UNLESS_NAN(a, b)) \
    COMBINE(T, prod, a *UNLESS_NAN(a, b)) \
    ORDERED(T, T##_value)

/* Products wait in a block of this many bytes while their operands may be needed again. */
#define BLOCK_BYTES 2048

/* Complex sums and averages are those of the parts. A product is first taken by the plain formula,
 * which vectorises. The rare ones that come out as NaN in both parts are then taken again. */
#define COMPLEX(T, part)                                                                       \
    static inline T##_value T##_plain_product(T##_value a, T##_value b)                        \
    {                                                                                          \
        return (T##_value){part##_prod_one(a.real, b.real) -                                   \
                               part##_prod_one(a.imaginary, b.imaginary),                      \
                           part##_sum_one(part##_prod_one(a.real, b.imaginary),                \
                                          part##_prod_one(a.imaginary, b.real))};              \
    }                                                                                          \
    static inline bool T##_is_nan(T##_value a)                                                 \
    {                                                                                          \
        return (__builtin_isnan(a.real) != 0) & (__builtin_isnan(a.imaginary) != 0);           \
    }                                                                                          \
    /* These two return whether a product is to be taken again. */                             \
    static inline bool T##_plain_product_at(void *target, const void *left, const void *right, \
                                            uint64_t index)                                    \
    {                                                                                          \
        const T##_value product =                                                              \
            T##_plain_product(T##_load(left, index), T##_load(right, index));                  \
        T##_store(target, index, product);                                                     \
        return T##_is_nan(product);                                                            \
    }                                                                                          \
    static inline bool T##_plain_products(void *target, const void *left, const void *right,   \
                                          uint64_t count)                                      \
    {                                                                                          \
        part##_value nans = 0; /* SSE2 cannot turn a test of doubles into an integer. */       \
        INDEPENDENT_BUT_FOR_NANS                                                               \
        for (uint64_t i = 0; i < count; i++) {                                                 \
            nans += T##_plain_product_at(target, left, right, i) ? (part##_value)1 : 0;        \
        }                                                                                      \
        return nans != 0;                                                                      \
    }                                                                                          \
    static void T##_prod_by_element(void *target, const void *left, const void *right,         \
                                    uint64_t count)                                            \
    {                                                                                          \
        for (uint64_t i = 0; i < count; i++) {                                                 \
            const T##_value a = T##_load(left, i), b = T##_load(right, i);                     \
            const T##_value plain = T##_plain_product(a, b);                                   \
            T##_store(target, i, T##_is_nan(plain) ? mv2_##T##_product(a, b) : plain);         \
        }                                                                                      \
    }                                                                                          \
    static void T##_prod(void *target, const void *left, const void *right, uint64_t bytes)    \
    {                                                                                          \
        _Alignas(64) char block[BLOCK_BYTES];                                                  \
        const bool in_place = target == left || target == right;                               \
        for (uint64_t at = 0; at < bytes; at += BLOCK_BYTES) {                                 \
            const uint64_t count = mv2_min(bytes - at, BLOCK_BYTES) / T##_BYTES;               \
            const char *a = (const char *)left + at, *b = (const char *)right + at;            \
            char *products = (char *)target + at;                                              \
            if (count <= 2 || T##_plain_products(in_place ? block : products, a, b, count)) {  \
                T##_prod_by_element(products, a, b, count);                                    \
            } else if (in_place) {                                                             \
                memcpy(products, block, count *T##_BYTES);                                     \
            }                                                                                  \
        }                                                                                      \
    }

MODULAR(u8)
MODULAR(u16)
MODULAR(u32)
MODULAR(u64)
MODULAR(u128)
/* No vector unit divides integers, but a truncated floating-point quotient is exact as long as the
 * dividend has fewer bits than the significand. */
ORDERED(i8, float)
ORDERED(i16, float)
ORDERED(i32, double)
ORDERED(i64, int64_t)
ORDERED(i128, __int128)
ORDERED(u8, float)
ORDERED(u16, float)
ORDERED(u32, double)
ORDERED(u64, uint64_t)
REAL(bf16)
REAL(f16)
REAL(f32)
REAL(f64)
REAL(f128)
REAL(quad)
COMPLEX(c16, f16)
COMPLEX(c32, f32)
COMPLEX(c64, f64)
COMPLEX(c128, f128)
COMPLEX(cquad, quad)

#define ARITHMETIC(summed, multiplied) [MV2_SUM] = summed##_sum, [MV2_PROD] = multiplied##_prod
#define EXTREMA(T) [MV2_MAX] = T##_max, [MV2_MIN] = T##_min
#define INTEGER(T, bits)                                                                        \
    ARITHMETIC(bits, bits),                                                                     \
        EXTREMA(T), [MV2_LAND] = bits##_land, [MV2_LOR] = bits##_lor, [MV2_LXOR] = bits##_lxor, \
                    [MV2_BAND] = bits##_band, [MV2_BOR] = bits##_bor, [MV2_BXOR] = bits##_bxor
#define LOCATIONS(type, V, I) \
    [type] = {[MV2_MAXLOC] = mv2_##V##_##I##_max, [MV2_MINLOC] = mv2_##V##_##I##_min},
#define PADDED_LOCATIONS(type, V, I) LOCATIONS(type, V, I##_padded)

const mv2_kernels_t MV2_SET = {
    .name = MV2_SET_NAME,
    .combine = {[MV2_INT8] = {INTEGER(i8, u8)},
                [MV2_INT16] = {INTEGER(i16, u16)},
                [MV2_INT32] = {INTEGER(i32, u32)},
                [MV2_INT64] = {INTEGER(i64, u64)},
                [MV2_UINT8] = {INTEGER(u8, u8)},
                [MV2_UINT16] = {INTEGER(u16, u16)},
                [MV2_UINT32] = {INTEGER(u32, u32)},
                [MV2_UINT64] = {INTEGER(u64, u64)},
                [MV2_BFLOAT16] = {ARITHMETIC(bf16, bf16), EXTREMA(bf16)},
                [MV2_FLOAT] = {ARITHMETIC(f32, f32), EXTREMA(f32)},
                [MV2_DOUBLE] = {ARITHMETIC(f64, f64), EXTREMA(f64)},
                [MV2_LONG_DOUBLE] = {ARITHMETIC(f128, f128), EXTREMA(f128)},
                [MV2_FLOAT_COMPLEX] = {ARITHMETIC(f32, c32)},
                [MV2_DOUBLE_COMPLEX] = {ARITHMETIC(f64, c64)},
                [MV2_LONG_DOUBLE_COMPLEX] = {ARITHMETIC(f128, c128)},
                [MV2_INT128] = {INTEGER(i128, u128)},
                [MV2_HALF] = {ARITHMETIC(f16, f16), EXTREMA(f16)},
                [MV2_QUAD] = {ARITHMETIC(quad, quad), EXTREMA(quad)},
                [MV2_HALF_COMPLEX] = {ARITHMETIC(f16, c16)},
                [MV2_QUAD_COMPLEX] = {ARITHMETIC(quad, cquad)},
                MV2_DENSE_PAIRS(LOCATIONS) MV2_PADDED_PAIRS(LOCATIONS)},
    .combine_padded = {MV2_PADDED_PAIRS(PADDED_LOCATIONS)},
    .divide =
        {
            [MV2_INT8] = i8_divide,
            [MV2_INT16] = i16_divide,
            [MV2_INT32] = i32_divide,
            [MV2_INT64] = i64_divide,
            [MV2_UINT8] = u8_divide,
            [MV2_UINT16] = u16_divide,
            [MV2_UINT32] = u32_divide,
            [MV2_UINT64] = u64_divide,
            [MV2_BFLOAT16] = bf16_divide,
            [MV2_FLOAT] = f32_divide,
            [MV2_DOUBLE] = f64_divide,
            [MV2_LONG_DOUBLE] = f128_divide,
            [MV2_FLOAT_COMPLEX] = f32_divide,
            [MV2_DOUBLE_COMPLEX] = f64_divide,
            [MV2_LONG_DOUBLE_COMPLEX] = f128_divide,
            [MV2_INT128] = i128_divide,
            [MV2_HALF] = f16_divide,
            [MV2_QUAD] = quad_divide,
            [MV2_HALF_COMPLEX] = f16_divide,
            [MV2_QUAD_COMPLEX] = quad_divide,
        },
};
