/* For each type T: T_value, the type to compute in; T_load and T_store, which reach element `index`
 * at any alignment; and T_BYTES, the distance between elements. */
#ifndef MV2_ENGINE_KERNELS_ELEMENTS_H
#define MV2_ENGINE_KERNELS_ELEMENTS_H

#include <float.h>
#include <stdint.h>
#include <string.h>

/* Only `significant` bytes hold the value. The rest would be whatever was on the stack. */
#define PADDED_ELEMENT(T, type, significant)                                  \
    typedef type T##_value;                                                   \
    enum { T##_BYTES = sizeof(type) };                                        \
    static inline T##_value T##_load(const void *data, uint64_t index)        \
    {                                                                         \
        T##_value value;                                                      \
        memcpy(&value, (const char *)data + index * T##_BYTES, T##_BYTES);    \
        return value;                                                         \
    }                                                                         \
    static inline void T##_store(void *data, uint64_t index, T##_value value) \
    {                                                                         \
        char *element = (char *)data + index * T##_BYTES;                     \
        memcpy(element, &value, significant);                                 \
        for (size_t at = (significant); at < T##_BYTES; at++) {               \
            element[at] = 0;                                                  \
        }                                                                     \
    }

#define ELEMENT(T, type) PADDED_ELEMENT(T, type, sizeof(type))

#define COMPLEX_ELEMENT(T, part)                                                            \
    typedef struct {                                                                        \
        part##_value real, imaginary;                                                       \
    } T##_value;                                                                            \
    enum { T##_BYTES = 2 * part##_BYTES };                                                  \
    static inline T##_value T##_load(const void *data, uint64_t index)                      \
    {                                                                                       \
        return (T##_value){part##_load(data, 2 * index), part##_load(data, 2 * index + 1)}; \
    }                                                                                       \
    static inline void T##_store(void *data, uint64_t index, T##_value value)               \
    {                                                                                       \
        part##_store(data, 2 * index, value.real);                                          \
        part##_store(data, 2 * index + 1, value.imaginary);                                 \
    }

ELEMENT(i8, int8_t)
ELEMENT(i16, int16_t)
ELEMENT(i32, int32_t)
ELEMENT(i64, int64_t)
ELEMENT(i128, __int128)
ELEMENT(u8, uint8_t)
ELEMENT(u16, uint16_t)
ELEMENT(u32, uint32_t)
ELEMENT(u64, uint64_t)
ELEMENT(u128, unsigned __int128)
ELEMENT(f32, float)
ELEMENT(f64, double)
/* A 64-bit significand means the x87's format, of 10 bytes. */
PADDED_ELEMENT(f128, long double, LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))
#if LDBL_MANT_DIG == 113
ELEMENT(quad, long double)
#else
ELEMENT(quad, __float128)
#endif
COMPLEX_ELEMENT(c32, f32)
COMPLEX_ELEMENT(c64, f64)
COMPLEX_ELEMENT(c128, f128)
COMPLEX_ELEMENT(cquad, quad)

/* A bfloat16 is the upper half of a float. */
typedef float bf16_value;
enum { bf16_BYTES = 2 };

static inline float bf16_load(const void *data, uint64_t index)
{
    const uint32_t bits = (uint32_t)u16_load(data, index) << 16;
    return f32_load(&bits, 0);
}

/* Rounds to nearest even. A NaN computed from bfloat16s has an empty lower half, so it survives. */
static inline void bf16_store(void *data, uint64_t index, float value)
{
    const uint32_t bits = u32_load(&value, 0);
    u16_store(data, index, (uint16_t)((bits + 0x7fff + ((bits >> 16) & 1)) >> 16));
}

/* A half has 5 bits of exponent and 10 of fraction. Not every compiler has the type. */
typedef float f16_value;
enum {
    f16_BYTES = 2,
    f16_INFINITY = 0x7c00,
    f16_LEAST_NORMAL = 0x400,
    f16_SHIFT = 13,                /* from its fraction to a float's */
    f16_REBIAS = (127 - 15) << 23, /* from its exponent to a float's */
};

static inline float f16_load(const void *data, uint64_t index)
{
    const uint32_t half = u16_load(data, index), magnitude = half & 0x7fff;
    const float subnormal = (float)(int32_t)magnitude * 0x1p-24F;
    const uint32_t normal =
        (magnitude << f16_SHIFT) + (magnitude >= f16_INFINITY ? 2 * f16_REBIAS : f16_REBIAS);
    const uint32_t bits =
        (half & 0x8000) << 16 | (magnitude < f16_LEAST_NORMAL ? u32_load(&subnormal, 0) : normal);
    return f32_load(&bits, 0);
}

/* Rounds to nearest even. A NaN computed from halves survives, as with bfloat16s. */
static inline void f16_store(void *data, uint64_t index, float value)
{
    const uint32_t bits = u32_load(&value, 0), magnitude = bits & 0x7fffffff;
    const float size = f32_load(&magnitude, 0);
    /* The floats from a half up are as far apart as the subnormal halves. */
    const float lifted = size + 0.5F;
    const uint32_t rounded = magnitude + 0xfff + ((magnitude >> f16_SHIFT) & 1);
    const uint32_t half = __builtin_isnan(size) ? (magnitude >> f16_SHIFT) & 0x7fff
                          : size >= 0x1p16F     ? f16_INFINITY
                          : size < 0x1p-14F     ? u32_load(&lifted, 0) & 0x7ff
                                                : (rounded - f16_REBIAS) >> f16_SHIFT;
    u16_store(data, index, (uint16_t)(((bits >> 16) & 0x8000) | half));
}

COMPLEX_ELEMENT(c16, f16)

#endif
