#include "kernels_reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "narrow values are the first bytes of wide ones");

/* It holds every value of every real type. */
#if LDBL_MANT_DIG == 113
typedef long double wide_t;
#else
typedef __float128 wide_t;
#endif

typedef enum kind { SIGNED, UNSIGNED, REAL, COMPLEX, PAIR } kind_t;

static const struct {
    kind_t kind;
    size_t bytes;            /* of one that has no parts */
    mv2_type_t first, index; /* of one that has */
} types[MV2_TYPE_COUNT] = {
    [MV2_INT8] = {SIGNED, .bytes = 1},
    [MV2_INT16] = {SIGNED, .bytes = 2},
    [MV2_INT32] = {SIGNED, .bytes = 4},
    [MV2_INT64] = {SIGNED, .bytes = 8},
    [MV2_INT128] = {SIGNED, .bytes = 16},
    [MV2_UINT8] = {UNSIGNED, .bytes = 1},
    [MV2_UINT16] = {UNSIGNED, .bytes = 2},
    [MV2_UINT32] = {UNSIGNED, .bytes = 4},
    [MV2_UINT64] = {UNSIGNED, .bytes = 8},
    [MV2_BFLOAT16] = {REAL, .bytes = 2},
    [MV2_HALF] = {REAL, .bytes = 2},
    [MV2_FLOAT] = {REAL, .bytes = 4},
    [MV2_DOUBLE] = {REAL, .bytes = 8},
    [MV2_LONG_DOUBLE] = {REAL, .bytes = sizeof(long double)},
    [MV2_QUAD] = {REAL, .bytes = 16},
    [MV2_HALF_COMPLEX] = {COMPLEX, .first = MV2_HALF},
    [MV2_FLOAT_COMPLEX] = {COMPLEX, .first = MV2_FLOAT},
    [MV2_DOUBLE_COMPLEX] = {COMPLEX, .first = MV2_DOUBLE},
    [MV2_LONG_DOUBLE_COMPLEX] = {COMPLEX, .first = MV2_LONG_DOUBLE},
    [MV2_QUAD_COMPLEX] = {COMPLEX, .first = MV2_QUAD},
    [MV2_INT16_INT] = {PAIR, .first = MV2_INT16, MV2_INT32},
    [MV2_INT64_INT] = {PAIR, .first = MV2_INT64, MV2_INT32},
    [MV2_FLOAT_INT] = {PAIR, .first = MV2_FLOAT, MV2_INT32},
    [MV2_DOUBLE_INT] = {PAIR, .first = MV2_DOUBLE, MV2_INT32},
    [MV2_LONG_DOUBLE_INT] = {PAIR, .first = MV2_LONG_DOUBLE, MV2_INT32},
    [MV2_INT32_PAIR] = {PAIR, .first = MV2_INT32, MV2_INT32},
    [MV2_INT64_PAIR] = {PAIR, .first = MV2_INT64, MV2_INT64},
    [MV2_FLOAT_PAIR] = {PAIR, .first = MV2_FLOAT, MV2_FLOAT},
    [MV2_DOUBLE_PAIR] = {PAIR, .first = MV2_DOUBLE, MV2_DOUBLE},
};

static bool is_integer(mv2_type_t type)
{
    return types[type].kind <= UNSIGNED;
}

static bool is_pair(mv2_type_t type)
{
    return types[type].kind == PAIR;
}

static size_t part_count(mv2_type_t type)
{
    return types[type].kind == COMPLEX ? 2 : 1;
}

/* Of a pair, that is its value. */
static mv2_type_t part_type(mv2_type_t type)
{
    return types[type].kind >= COMPLEX ? types[type].first : type;
}

static size_t part_bytes(mv2_type_t type)
{
    return types[part_type(type)].bytes;
}

size_t reference_bytes(mv2_type_t type)
{
    return part_count(type) * part_bytes(type) +
           (is_pair(type) ? part_bytes(types[type].index) : 0);
}

bool reference_defines(mv2_type_t type, mv2_operation_t operation)
{
    if (is_pair(type) || operation >= MV2_MAXLOC) {
        return is_pair(type) && operation >= MV2_MAXLOC;
    }
    return is_integer(type) || operation <= (part_count(type) == 2 ? MV2_PROD : MV2_MIN);
}

static __int128 read_integer(mv2_type_t type, const void *element)
{
    const size_t bytes = reference_bytes(type);
    __int128 value =
        types[type].kind == SIGNED && ((const int8_t *)element)[bytes - 1] < 0 ? -1 : 0;
    memcpy(&value, element, bytes);
    return value;
}

static void write_integer(mv2_type_t type, void *element, __int128 value)
{
    memcpy(element, &value, reference_bytes(type));
}

static __int128 combine_integers(mv2_operation_t operation, __int128 a, __int128 b)
{
    const __int128 results[MV2_OPERATION_COUNT] = {
        [MV2_SUM] = (__int128)((unsigned __int128)a + (unsigned __int128)b),
        [MV2_PROD] = (__int128)((unsigned __int128)a * (unsigned __int128)b),
        [MV2_MAX] = a < b ? b : a,
        [MV2_MIN] = a < b ? a : b,
        [MV2_LAND] = a && b,
        [MV2_LOR] = a || b,
        [MV2_LXOR] = !a != !b,
        [MV2_BAND] = a & b,
        [MV2_BOR] = a | b,
        [MV2_BXOR] = a ^ b,
    };
    return results[operation];
}

typedef union real {
    uint16_t halves[2];
    float as_float;
    double as_double;
    long double as_long_double;
    wide_t as_quad;
} real_t;

static double decode_half(uint16_t bits)
{
    const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

/* For a value that a half can hold, or that is too large. */
static uint16_t encode_half(double value)
{
    uint16_t bits = isnan(value) ? 0x7e00 : 0;
    for (uint16_t bit = 0x4000; bit != 0 && !isnan(value); bit >>= 1) {
        bits |=
            decode_half(bits | bit) <= (fabs(value) < 0x1p16 ? fabs(value) : INFINITY) ? bit : 0;
    }
    return signbit(value) ? bits | 0x8000 : bits;
}

static wide_t read_part(mv2_type_t type, const void *element, size_t part)
{
    const size_t bytes = part_bytes(type);
    real_t real = {.halves = {0, 0}};
    memcpy((char *)&real + (type == MV2_BFLOAT16 ? 2 : 0), (const char *)element + part * bytes,
           bytes);
    switch (part_type(type)) {
    case MV2_HALF:
        return decode_half(real.halves[0]);
    case MV2_BFLOAT16:
    case MV2_FLOAT:
        return real.as_float;
    case MV2_DOUBLE:
        return real.as_double;
    case MV2_LONG_DOUBLE:
        return real.as_long_double;
    case MV2_QUAD:
        return real.as_quad;
    default:
        return (wide_t)read_integer(part_type(type), element);
    }
}

/* To so many bits after the first, in a type whose least normal number is `least`. */
static long double nearest(long double value, int bits, long double least)
{
    if (value == 0 || !isfinite(value)) {
        return value;
    }
    const long double step = ldexpl(1, ilogbl(fmaxl(fabsl(value), least)) - bits);
    return nearbyintl(value / step) * step;
}

static void write_part(mv2_type_t type, void *element, size_t part, wide_t value)
{
    const size_t bytes = part_bytes(type);
    real_t real = {.as_quad = value};
    if (type == MV2_BFLOAT16) {
        real.as_float = (float)nearest((long double)value, 7, FLT_MIN);
        real.halves[0] = real.halves[1];
    } else if (part_type(type) == MV2_HALF) {
        real.halves[0] = encode_half((double)nearest((long double)value, 10, 0x1p-14L));
    } else if (bytes == sizeof(float)) {
        real.as_float = (float)value;
    } else if (bytes == sizeof(double)) {
        real.as_double = (double)value;
    } else if (part_type(type) == MV2_LONG_DOUBLE) {
        real.as_long_double = (long double)value;
    }
    memcpy((char *)element + part * bytes, &real, bytes);
}

#define ARITHMETIC(a, sign, b) ((sign) == '+' ? (a) + (b) : (sign) == '*' ? (a) * (b) : (a) / (b))

/* Rounded to the type. A quad has too few bits to round a long double's result twice. */
static wide_t compute(mv2_type_t type, wide_t a, char sign, wide_t b)
{
    real_t rounded;
    if (part_type(type) == MV2_LONG_DOUBLE) {
        const volatile long double unfused = ARITHMETIC((long double)a, sign, (long double)b);
        return unfused;
    }
    write_part(type, &rounded, 0, ARITHMETIC(a, sign, b));
    return read_part(type, &rounded, 0);
}

/* Returns whether any of the four products of parts is infinite. */
static bool multiply_plainly(mv2_type_t type, wide_t factors[2][2], wide_t result[2])
{
    wide_t product[2][2];
    bool any_infinite = false;
    for (size_t i = 0; i < 4; i++) {
        product[i / 2][i % 2] = compute(type, factors[0][i / 2], '*', factors[1][i % 2]);
        any_infinite |= __builtin_isinf(product[i / 2][i % 2]) != 0;
    }
    result[0] = compute(type, product[0][0], '+', -product[1][1]);
    result[1] = compute(type, product[0][1], '+', product[1][0]);
    return any_infinite;
}

/* Leaves only the direction of an infinite number, and no NaN. Returns whether it was infinite. */
static bool keep_direction(wide_t number[2])
{
    const bool infinite = __builtin_isinf(number[0]) || __builtin_isinf(number[1]);
    for (size_t part = 0; part < 2; part++) {
        if (infinite || __builtin_isnan(number[part])) {
            number[part] =
                copysignl(__builtin_isinf(number[part]) ? 1 : 0, (long double)number[part]);
        }
    }
    return infinite;
}

/* By Annex G, a product with an infinite factor or an overflow is infinite, whatever NaNs arise. */
static void multiply_complex(mv2_type_t type, void *target, const void *left, const void *right)
{
    wide_t factors[2][2] = {{read_part(type, left, 0), read_part(type, left, 1)},
                            {read_part(type, right, 0), read_part(type, right, 1)}};
    wide_t result[2];
    const mv2_type_t precision = type == MV2_HALF_COMPLEX ? MV2_FLOAT : type;
    bool infinite = multiply_plainly(precision, factors, result);
    infinite |= keep_direction(factors[0]);
    infinite |= keep_direction(factors[1]);

    if (__builtin_isnan(result[0]) && __builtin_isnan(result[1]) && infinite) {
        multiply_plainly(precision, factors, result);
        result[0] *= INFINITY;
        result[1] *= INFINITY;
    }
    write_part(type, target, 0, result[0]);
    write_part(type, target, 1, result[1]);
}

static wide_t combine_reals(mv2_type_t type, mv2_operation_t operation, wide_t a, wide_t b)
{
    if (operation == MV2_SUM || operation == MV2_PROD) {
        return compute(type, a, operation == MV2_SUM ? '+' : '*', b);
    }
    return (operation == MV2_MAX ? a > b : a < b) ? a : b;
}

static wide_t read_index(mv2_type_t type, const void *pair)
{
    return read_part(types[type].index, (const char *)pair + part_bytes(type), 0);
}

static void locate(mv2_type_t type, mv2_operation_t operation, void *target, const void *left,
                   const void *right)
{
    const wide_t a = read_part(type, left, 0), b = read_part(type, right, 0);
    const bool left_wins = a == b ? read_index(type, left) < read_index(type, right)
                           : operation == MV2_MAXLOC ? a > b
                                                     : a < b;
    memcpy(target, left_wins ? left : right, reference_bytes(type));
}

void reference_combine(mv2_type_t type, mv2_operation_t operation, void *target, const void *left,
                       const void *right)
{
    if (is_pair(type)) {
        locate(type, operation, target, left, right);
    } else if (is_integer(type)) {
        write_integer(
            type, target,
            combine_integers(operation, read_integer(type, left), read_integer(type, right)));
    } else if (part_count(type) == 2 && operation == MV2_PROD) {
        multiply_complex(type, target, left, right);
    } else {
        for (size_t part = 0; part < part_count(type); part++) {
            write_part(type, target, part,
                       combine_reals(type, operation, read_part(type, left, part),
                                     read_part(type, right, part)));
        }
    }
}

void reference_divide(mv2_type_t type, void *element, uint32_t divisor)
{
    if (is_integer(type)) {
        write_integer(type, element, read_integer(type, element) / divisor);
        return;
    }
    for (size_t part = 0; part < part_count(type); part++) {
        write_part(type, element, part,
                   compute(type, read_part(type, element, part), '/', divisor));
    }
}

void reference_sample(mv2_type_t type, void *element, uint64_t which)
{
    /* 1 and 1 + 2^-7, each plus 2^-8, are ties between bfloat16s that go down and up. */
    static const wide_t reals[REFERENCE_EDGE_CASES] = {
        0.0L, -0.0L, 1,           1 + 0x1p-7L, 0x1p-8L, INFINITY,    -INFINITY,
        NAN,  -NAN,  0x1.fep127L, 0x1p-130L,   DBL_MAX, DBL_TRUE_MIN};
    const bool edge = which < REFERENCE_EDGE_CASES;

    if (is_pair(type)) {
        /* Among the ordinary values, every other one is the same. */
        reference_sample(types[type].first, element, edge || mv2_hash(2, which) % 2 ? which : 2);
        reference_sample(types[type].index, (char *)element + part_bytes(type), 3 * which);
        return;
    }
    if (is_integer(type)) {
        const __uint128_t top = (__uint128_t)1 << (8 * reference_bytes(type) - 1), zero = 0;
        const __uint128_t integers[REFERENCE_EDGE_CASES] = {
            0,   1,       2,       7,       zero - 1, zero - 2,   zero - 7,
            top, top - 1, top + 1, top / 2, 256,      0x100000000};
        const __uint128_t random = (__uint128_t)mv2_hash(1, which) << 64 | mv2_hash(0, which);
        write_integer(type, element, (__int128)(edge ? integers[which] : random));
        return;
    }
    for (size_t part = 0; part < part_count(type); part++) {
        const uint64_t random = mv2_hash(part, which);
        write_part(type, element, part,
                   edge ? reals[(which + part) % REFERENCE_EDGE_CASES]
                        : ldexpl((int64_t)random, -56 - (int)(random % 8)));
    }
}

bool reference_equal(mv2_type_t type, const void *a, const void *b)
{
    if (is_pair(type)) {
        return reference_equal(types[type].first, a, b) &&
               reference_equal(types[type].index, (const char *)a + part_bytes(type),
                               (const char *)b + part_bytes(type));
    }
    if (is_integer(type)) {
        return read_integer(type, a) == read_integer(type, b);
    }
    for (size_t part = 0; part < part_count(type); part++) {
        const wide_t x = read_part(type, a, part);
        const wide_t y = read_part(type, b, part);
        if (__builtin_isnan(x) ? !__builtin_isnan(y)
                               : x != y || !signbit((double)x) != !signbit((double)y)) {
            return false;
        }
    }
    return true;
}
