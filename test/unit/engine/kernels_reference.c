#include "kernels_reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "narrow values are the first bytes of wide ones");

static bool is_integer(mv2_type_t type)
{
    return type <= MV2_UINT64;
}

static bool is_signed(mv2_type_t type)
{
    return type <= MV2_INT64;
}

static size_t part_count(mv2_type_t type)
{
    return type >= MV2_FLOAT_COMPLEX ? 2 : 1;
}

size_t reference_bytes(mv2_type_t type)
{
    static const size_t bytes[MV2_TYPE_COUNT] = {
        1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, sizeof(long double), 8, 16, REFERENCE_MAX_BYTES};
    return bytes[type];
}

static size_t part_bytes(mv2_type_t type)
{
    return reference_bytes(type) / part_count(type);
}

bool reference_defines(mv2_type_t type, mv2_operation_t operation)
{
    return is_integer(type) || operation <= (part_count(type) == 2 ? MV2_PROD : MV2_MIN);
}

static __int128 read_integer(mv2_type_t type, const void *element)
{
    const __int128 range = (__int128)1 << (8 * reference_bytes(type));
    __int128 value = 0;
    memcpy(&value, element, reference_bytes(type));
    return is_signed(type) && value >= range / 2 ? value - range : value;
}

static void write_integer(mv2_type_t type, void *element, __int128 value)
{
    memcpy(element, &value, reference_bytes(type));
}

static __int128 combine_integers(mv2_operation_t operation, __int128 a, __int128 b)
{
    const __int128 results[MV2_OPERATION_COUNT] = {
        [MV2_SUM] = a + b,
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
} real_t;

static long double read_part(mv2_type_t type, const void *element, size_t part)
{
    const size_t bytes = part_bytes(type);
    real_t real = {.halves = {0, 0}};
    memcpy((char *)&real + (type == MV2_BFLOAT16 ? 2 : 0), (const char *)element + part * bytes,
           bytes);
    if (bytes <= sizeof(float)) {
        return real.as_float;
    }
    return bytes == sizeof(double) ? real.as_double : real.as_long_double;
}

/* A bfloat16 has a float's exponents and 8 significant bits. */
static long double nearest_bfloat16(long double value)
{
    if (value == 0 || !isfinite(value)) {
        return value;
    }
    const long double step = ldexpl(1, ilogbl(fmaxl(fabsl(value), FLT_MIN)) - 7);
    return nearbyintl(value / step) * step;
}

static void write_part(mv2_type_t type, void *element, size_t part, long double value)
{
    const size_t bytes = part_bytes(type);
    real_t real = {.as_long_double = value};
    if (type == MV2_BFLOAT16) {
        real.as_float = (float)nearest_bfloat16(value);
        real.halves[0] = real.halves[1];
    } else if (bytes == sizeof(float)) {
        real.as_float = (float)value;
    } else if (bytes == sizeof(double)) {
        real.as_double = (double)value;
    }
    memcpy((char *)element + part * bytes, &real, bytes);
}

#define ARITHMETIC(a, sign, b) ((sign) == '+' ? (a) + (b) : (sign) == '*' ? (a) * (b) : (a) / (b))

/* Rounded to the type. A long double has too few bits to round a double's result twice. */
static long double compute(mv2_type_t type, long double a, char sign, long double b)
{
    real_t rounded;
    if (part_bytes(type) == sizeof(double)) {
        const volatile double unfused = ARITHMETIC((double)a, sign, (double)b);
        return unfused;
    }
    write_part(type, &rounded, 0, ARITHMETIC(a, sign, b));
    return read_part(type, &rounded, 0);
}

/* Returns whether any of the four products of parts is infinite. */
static bool multiply_plainly(mv2_type_t type, long double factors[2][2], long double result[2])
{
    long double product[2][2];
    bool any_infinite = false;
    for (size_t i = 0; i < 4; i++) {
        product[i / 2][i % 2] = compute(type, factors[0][i / 2], '*', factors[1][i % 2]);
        any_infinite |= isinf(product[i / 2][i % 2]) != 0;
    }
    result[0] = compute(type, product[0][0], '+', -product[1][1]);
    result[1] = compute(type, product[0][1], '+', product[1][0]);
    return any_infinite;
}

/* Leaves only the direction of an infinite number, and no NaN. Returns whether it was infinite. */
static bool keep_direction(long double number[2])
{
    const bool infinite = isinf(number[0]) || isinf(number[1]);
    for (size_t part = 0; part < 2; part++) {
        if (infinite || isnan(number[part])) {
            number[part] = copysignl(isinf(number[part]) ? 1 : 0, number[part]);
        }
    }
    return infinite;
}

/* By Annex G, a product with an infinite factor or an overflow is infinite, whatever NaNs arise. */
static void multiply_complex(mv2_type_t type, void *target, const void *left, const void *right)
{
    long double factors[2][2] = {{read_part(type, left, 0), read_part(type, left, 1)},
                                 {read_part(type, right, 0), read_part(type, right, 1)}};
    long double result[2];
    bool infinite = multiply_plainly(type, factors, result);
    infinite |= keep_direction(factors[0]);
    infinite |= keep_direction(factors[1]);

    if (isnan(result[0]) && isnan(result[1]) && infinite) {
        multiply_plainly(type, factors, result);
        result[0] *= INFINITY;
        result[1] *= INFINITY;
    }
    write_part(type, target, 0, result[0]);
    write_part(type, target, 1, result[1]);
}

static long double combine_reals(mv2_type_t type, mv2_operation_t operation, long double a,
                                 long double b)
{
    if (operation == MV2_SUM || operation == MV2_PROD) {
        return compute(type, a, operation == MV2_SUM ? '+' : '*', b);
    }
    return (operation == MV2_MAX ? isgreater(a, b) : isless(a, b)) ? a : b;
}

void reference_combine(mv2_type_t type, mv2_operation_t operation, void *target, const void *left,
                       const void *right)
{
    if (is_integer(type)) {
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
    static const long double reals[REFERENCE_EDGE_CASES] = {
        0.0L, -0.0L, 1,           1 + 0x1p-7L, 0x1p-8L, INFINITY,    -INFINITY,
        NAN,  -NAN,  0x1.fep127L, 0x1p-130L,   DBL_MAX, DBL_TRUE_MIN};
    const bool edge = which < REFERENCE_EDGE_CASES;

    if (is_integer(type)) {
        const __int128 top = (__int128)1 << (8 * reference_bytes(type) - 1);
        const __int128 integers[REFERENCE_EDGE_CASES] = {
            0, 1, 2, 7, -1, -2, -7, top, top - 1, top + 1, top / 2, 256, 0x100000000};
        write_integer(type, element, edge ? integers[which] : mv2_hash(0, which));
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
    if (is_integer(type)) {
        return read_integer(type, a) == read_integer(type, b);
    }
    for (size_t part = 0; part < part_count(type); part++) {
        const long double x = read_part(type, a, part);
        const long double y = read_part(type, b, part);
        if (isnan(x) ? !isnan(y) : x != y || !signbit(x) != !signbit(y)) {
            return false;
        }
    }
    return true;
}
