#include "tools/harness/elements.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"

const mv2_datatype_t mv2_datatypes[] = {
    {"float32", UCC_DT_FLOAT32, MV2_FLOAT, 4, true},
    {"float64", UCC_DT_FLOAT64, MV2_DOUBLE, 8, true},
    {"int8", UCC_DT_INT8, MV2_INT8, 1, false},
    {"int16", UCC_DT_INT16, MV2_INT16, 2, false},
    {"int32", UCC_DT_INT32, MV2_INT32, 4, false},
    {"int64", UCC_DT_INT64, MV2_INT64, 8, false},
    {"uint8", UCC_DT_UINT8, MV2_UINT8, 1, false},
    {"uint16", UCC_DT_UINT16, MV2_UINT16, 2, false},
    {"uint32", UCC_DT_UINT32, MV2_UINT32, 4, false},
    {"uint64", UCC_DT_UINT64, MV2_UINT64, 8, false},
};

const mv2_operator_t mv2_operators[] = {
    {"sum", UCC_OP_SUM, MV2_SUM, true},     {"prod", UCC_OP_PROD, MV2_PROD, true},
    {"min", UCC_OP_MIN, MV2_MIN, true},     {"max", UCC_OP_MAX, MV2_MAX, true},
    {"land", UCC_OP_LAND, MV2_LAND, false}, {"lor", UCC_OP_LOR, MV2_LOR, false},
    {"lxor", UCC_OP_LXOR, MV2_LXOR, false}, {"band", UCC_OP_BAND, MV2_BAND, false},
    {"bor", UCC_OP_BOR, MV2_BOR, false},    {"bxor", UCC_OP_BXOR, MV2_BXOR, false},
};

/* Small enough for every type, and for a float to hold the sum of 160,000 ranks. */
static uint64_t value_at(uint64_t place, ucc_reduction_op_t operation)
{
    const uint64_t random = mv2_hash(0, place % MV2_PERIOD);
    switch (operation) {
    case UCC_OP_PROD:
        return random % 2 ? 1 : (uint64_t)-1;
    case UCC_OP_LAND:
    case UCC_OP_LOR:
    case UCC_OP_LXOR:
        return random % 2;
    default:
        return random % 101;
    }
}

static uint64_t combine(uint64_t a, uint64_t b, ucc_reduction_op_t operation)
{
    switch (operation) {
    case UCC_OP_SUM:
        return a + b;
    case UCC_OP_PROD:
        return a * b;
    case UCC_OP_MIN:
        return mv2_min(a, b);
    case UCC_OP_MAX:
        return mv2_max(a, b);
    case UCC_OP_LAND:
    case UCC_OP_BAND:
        return a & b;
    case UCC_OP_LOR:
    case UCC_OP_BOR:
        return a | b;
    default:
        return a ^ b;
    }
}

/* Integers wrap, as their sums do. */
static void store(char *target, const mv2_datatype_t *type, uint64_t value)
{
    const float narrow = (float)(int64_t)value;
    const double wide = (double)(int64_t)value;
    const size_t low_end = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - type->bytes : 0;
    const void *real = type->bytes == sizeof narrow ? (const void *)&narrow : &wide;
    memcpy(target, type->is_float ? real : (const char *)&value + low_end, type->bytes);
}

void mv2_pattern_make(mv2_pattern_t *pattern, const mv2_datatype_t *type,
                      const mv2_operator_t *operation, mv2_rank_t ranks)
{
    for (uint64_t place = 0; place < MV2_PERIOD; place++) {
        uint64_t value = value_at(place, operation->ucc);
        store(pattern->input + place * type->bytes, type, value);
        for (mv2_rank_t rank = 1; rank < ranks; rank++) {
            const uint64_t next = value_at(place + mv2_phase_of(rank), operation->ucc);
            value = combine(value, next, operation->ucc);
        }
        store(pattern->reduced + place * type->bytes, type, value);
    }
}
