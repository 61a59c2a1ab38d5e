#include "mpi/values.h"

#include "base/numbers.h"
#include "mpi/check.h"

#include <float.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are cut by their first bytes");

#define TYPE(name, kind, c_type)                      \
    {                                                 \
        MPI_##name, #name, kind, sizeof(c_type), NULL \
    }
#define PAIR(name, value, c_type)                                            \
    {                                                                        \
        MPI_##name, #name, OPAQUE, sizeof(c_type) + sizeof(int), MPI_##value \
    }

const type_t types[] = {
    TYPE(SIGNED_CHAR, SIGNED, char),
    TYPE(SHORT, SIGNED, short),
    TYPE(INT, SIGNED, int),
    TYPE(LONG, SIGNED, long),
    TYPE(LONG_LONG, SIGNED, long long),
    TYPE(INT8_T, SIGNED, int8_t),
    TYPE(INT16_T, SIGNED, int16_t),
    TYPE(INT32_T, SIGNED, int32_t),
    TYPE(INT64_T, SIGNED, int64_t),
    TYPE(AINT, SIGNED, MPI_Aint),
    TYPE(COUNT, SIGNED, MPI_Count),
    TYPE(UNSIGNED_CHAR, UNSIGNED, char),
    TYPE(UNSIGNED_SHORT, UNSIGNED, short),
    TYPE(UNSIGNED, UNSIGNED, int),
    TYPE(UNSIGNED_LONG, UNSIGNED, long),
    TYPE(UNSIGNED_LONG_LONG, UNSIGNED, long long),
    TYPE(UINT8_T, UNSIGNED, uint8_t),
    TYPE(UINT16_T, UNSIGNED, uint16_t),
    TYPE(UINT32_T, UNSIGNED, uint32_t),
    TYPE(UINT64_T, UNSIGNED, uint64_t),
    TYPE(FLOAT, REAL, float),
    TYPE(DOUBLE, REAL, double),
    TYPE(C_FLOAT_COMPLEX, COMPLEX, float[2]),
    TYPE(C_DOUBLE_COMPLEX, COMPLEX, double[2]),
    TYPE(C_LONG_DOUBLE_COMPLEX, COMPLEX, long double[2]),
    TYPE(BYTE, BITS, char),
    TYPE(CHAR, OPAQUE, char),
    TYPE(PACKED, OPAQUE, char),
#ifdef MPI_INTEGER8 /* Open MPI was built with Fortran. */
    TYPE(INTEGER, FORTRAN_INTEGER, MPI_Fint),
    TYPE(INTEGER1, FORTRAN_INTEGER, int8_t),
    TYPE(INTEGER2, FORTRAN_INTEGER, int16_t),
    TYPE(INTEGER4, FORTRAN_INTEGER, int32_t),
    TYPE(INTEGER8, FORTRAN_INTEGER, int64_t),
    TYPE(REAL, REAL, float),
    TYPE(DOUBLE_PRECISION, REAL, double),
    TYPE(COMPLEX, COMPLEX, float[2]),
    TYPE(DOUBLE_COMPLEX, COMPLEX, double[2]),
    TYPE(LOGICAL, LOGICAL, MPI_Fint),
#endif
#ifdef MPI_REAL16 /* mv2 moves it, but declines to reduce it. */
    TYPE(REAL16, OPAQUE, char[16]),
#endif
    /* From here on, the bridge passes none. */
    TYPE(C_BOOL, LOGICAL, bool),
    TYPE(CXX_BOOL, LOGICAL, bool),
    TYPE(LONG_DOUBLE, REAL, long double),
    TYPE(OFFSET, FORTRAN_INTEGER, MPI_Offset),
    TYPE(CXX_FLOAT_COMPLEX, COMPLEX, float[2]),
    TYPE(CXX_DOUBLE_COMPLEX, COMPLEX, double[2]),
    TYPE(CXX_LONG_DOUBLE_COMPLEX, COMPLEX, long double[2]),
    TYPE(WCHAR, OPAQUE, wchar_t),
#ifdef MPI_INTEGER8
    TYPE(REAL4, REAL, float),
    TYPE(REAL8, REAL, double),
    TYPE(COMPLEX8, COMPLEX, float[2]),
    TYPE(COMPLEX16, COMPLEX, double[2]),
    TYPE(LOGICAL1, LOGICAL, int8_t),
    TYPE(LOGICAL2, LOGICAL, int16_t),
    TYPE(LOGICAL4, LOGICAL, int32_t),
    TYPE(LOGICAL8, LOGICAL, int64_t),
#endif
    PAIR(2INT, INT, int),
    PAIR(SHORT_INT, SHORT, short),
    PAIR(LONG_INT, LONG, long),
    PAIR(FLOAT_INT, FLOAT, float),
    PAIR(DOUBLE_INT, DOUBLE, double),
    PAIR(LONG_DOUBLE_INT, LONG_DOUBLE, long double),
};

size_t type_count(void)
{
    return through_bridge() ? (size_t)(type_of(MPI_C_BOOL) - types) : MV2_COUNT_OF(types);
}

enum {
    INTEGERS = 1 << SIGNED | 1 << UNSIGNED | 1 << FORTRAN_INTEGER,
    ORDERED = INTEGERS | 1 << REAL,
    NUMBERS = ORDERED | 1 << COMPLEX,
    TRUTHS = 1 << SIGNED | 1 << UNSIGNED | 1 << LOGICAL,
    WORDS = INTEGERS | 1 << BITS,
};

#define OP(name, kinds) [name] = {MPI_##name, #name, kinds}

static const struct {
    MPI_Op handle;
    const char *name;
    unsigned kinds;
} ops[OPS] = {
    OP(SUM, NUMBERS), OP(PROD, NUMBERS), OP(MIN, ORDERED), OP(MAX, ORDERED), OP(LAND, TRUTHS),
    OP(LOR, TRUTHS),  OP(LXOR, TRUTHS),  OP(BAND, WORDS),  OP(BOR, WORDS),   OP(BXOR, WORDS),
};

const type_t *type_of(MPI_Datatype handle)
{
    for (size_t i = 0; i < MV2_COUNT_OF(types); i++) {
        if (types[i].handle == handle) {
            return &types[i];
        }
    }
    fail("a test uses a type that is not in the table");
}

MPI_Op op_handle(op_t op)
{
    return ops[op].handle;
}

const char *op_name(op_t op)
{
    return ops[op].name;
}

bool op_applies(op_t op, const type_t *type)
{
    return (ops[op].kinds >> type->kind & 1) != 0;
}

/* Every float here is small enough for a pair of doubles. */
typedef struct {
    double re, im;
} number_t;

typedef union {
    float single;
    double twice;
    long double extended;
} part_t;

enum { LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };

static bool is_float(const type_t *type)
{
    return type->kind == REAL || type->kind == COMPLEX;
}

static double load_part(const char *at, size_t size)
{
    part_t part;

    memcpy(&part, at, size);
    return size == sizeof(float)    ? part.single
           : size == sizeof(double) ? part.twice
                                    : (double)part.extended;
}

static void store_part(char *at, size_t size, double value)
{
    const double plain = value == 0 ? 0 : value;
    const part_t part = size == sizeof(float)    ? (part_t){.single = (float)plain}
                        : size == sizeof(double) ? (part_t){.twice = plain}
                                                 : (part_t){.extended = plain};

    memset(at, 0, size);
    memcpy(at, &part, mv2_min(size, LONG_DOUBLE_BYTES));
}

static number_t load_float(const char *at, const type_t *type)
{
    const size_t half = type->size / 2;

    return type->kind == REAL ? (number_t){load_part(at, type->size), 0}
                              : (number_t){load_part(at, half), load_part(at + half, half)};
}

static void store_float(char *at, const type_t *type, number_t value)
{
    const size_t size = type->kind == REAL ? type->size : type->size / 2;

    store_part(at, size, value.re);
    if (type->kind == COMPLEX) {
        store_part(at + size, size, value.im);
    }
}

static number_t combine_floats(number_t a, number_t b, op_t op)
{
    switch (op) {
    case SUM:
        return (number_t){a.re + b.re, a.im + b.im};
    case PROD:
        return (number_t){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    default:
        return (a.re < b.re) == (op == MIN) ? a : b;
    }
}

/* Flipping the `sign` bit turns the order of signed integers into that of unsigned ones. */
static uint64_t combine_integers(uint64_t a, uint64_t b, uint64_t sign, op_t op)
{
    const uint64_t results[OPS] = {
        [SUM] = a + b,
        [PROD] = a * b,
        [MIN] = mv2_min(a ^ sign, b ^ sign) ^ sign,
        [MAX] = mv2_max(a ^ sign, b ^ sign) ^ sign,
        [LAND] = a != 0 && b != 0,
        [LOR] = a != 0 || b != 0,
        [LXOR] = (a != 0) != (b != 0),
        [BAND] = a & b,
        [BOR] = a | b,
        [BXOR] = a ^ b,
    };
    return results[op];
}

void combine(void *totals, const void *operands, size_t count, const type_t *type, op_t op)
{
    const size_t size = type->size;

    for (size_t offset = 0; offset < count * size; offset += size) {
        char *total = (char *)totals + offset;
        const char *operand = (const char *)operands + offset;
        if (is_float(type)) {
            store_float(total, type,
                        combine_floats(load_float(total, type), load_float(operand, type), op));
        } else {
            const uint64_t sign = type->kind == UNSIGNED ? 0 : UINT64_C(1) << (8 * size - 1);
            uint64_t a = 0, b = 0;
            memcpy(&a, total, size);
            memcpy(&b, operand, size);
            a = combine_integers(a, b, sign, op);
            memcpy(total, &a, size);
        }
    }
}

void normalize(void *data, size_t count, const type_t *type)
{
    for (size_t i = 0; is_float(type) && i < count; i++) {
        char *at = (char *)data + i * type->size;
        store_float(at, type, load_float(at, type));
    }
}

void fill_bytes(void *data, size_t bytes, uint64_t key)
{
    uint64_t word;
    size_t offset = 0;

    for (; offset + sizeof word <= bytes; offset += sizeof word) {
        word = mv2_hash(key, offset);
        memcpy((char *)data + offset, &word, sizeof word);
    }
    word = mv2_hash(key, offset);
    memcpy((char *)data + offset, &word, bytes - offset);
}

/* Never zero, and so small that a product of eight complex numbers fits a float's mantissa. */
static double small_float(uint64_t bits, op_t op)
{
    const double magnitude = op == PROD ? (double)(bits % 4 + 1) : (double)(bits % 4096 + 1) / 8;

    return (bits >> 16 & 1) != 0 ? -magnitude : magnitude;
}

static uint64_t integer_operand(uint64_t bits, const type_t *type, op_t op)
{
    if (type->kind == LOGICAL) {
        return bits >> 63;
    }
    if (op == LAND || op == LOR || op == LXOR) { /* False, or true by any one bit. */
        return (bits >> 63) << (bits % (8 * type->size));
    }
    return op == PROD ? bits | 1 : bits; /* Even factors would soon wrap round to zero. */
}

void fill_operands(void *data, size_t count, const type_t *type, op_t op, uint64_t key)
{
    for (size_t i = 0; i < count; i++) {
        char *at = (char *)data + i * type->size;
        const uint64_t bits = mv2_hash(key, i);
        if (is_float(type)) {
            store_float(at, type, (number_t){small_float(bits, op), small_float(bits >> 32, op)});
        } else {
            const uint64_t operand = integer_operand(bits, type, op);
            memcpy(at, &operand, type->size);
        }
    }
}
