#include "engine/kernels/locations.h"

#include "engine/kernels/elements.h"

/* Pairs in memory, packed or as C's structs. */
typedef struct pairs {
    char *first;
    uint64_t stride, index_offset;
} pairs_t;

/* The winner is picked by its address, since a branch on the values would often be mispredicted. */
#define LOCATE(V, I, name, beats)                                                                  \
    static inline void V##_##I##_##name(pairs_t target, pairs_t left, pairs_t right,               \
                                        uint64_t count)                                            \
    {                                                                                              \
        for (uint64_t at = 0; at < count; at++) {                                                  \
            const char *a = left.first + at * left.stride;                                         \
            const char *b = right.first + at * right.stride;                                       \
            const V##_value x = V##_load(a, 0), y = V##_load(b, 0);                                \
            const I##_value i = I##_load(a + left.index_offset, 0);                                \
            const I##_value j = I##_load(b + right.index_offset, 0);                               \
            const uintptr_t mask = -(uintptr_t)((x beats y) | ((x == y) & (i < j)));               \
            const char *winner = choose(mask, a, b);                                               \
            const V##_value value = V##_load(winner, 0);                                           \
            const I##_value index =                                                                \
                I##_load(choose(mask, a + left.index_offset, b + right.index_offset), 0);          \
            V##_store(target.first + at * target.stride, 0, value);                                \
            I##_store(target.first + at * target.stride + target.index_offset, 0, index);          \
        }                                                                                          \
    }                                                                                              \
    void mv2_##V##_##I##_##name(void *target, const void *left, const void *right, uint64_t bytes) \
    {                                                                                              \
        V##_##I##_##name(V##_##I##_packed(target), V##_##I##_packed(left),                         \
                         V##_##I##_packed(right), bytes / V##_##I##_BYTES);                        \
    }

static inline const char *choose(uintptr_t mask, const char *if_set, const char *if_clear)
{
    return (const char *)(((uintptr_t)if_set & mask) | ((uintptr_t)if_clear & ~mask));
}

#define PACKED(type, V, I)                                          \
    enum { V##_##I##_BYTES = V##_BYTES + I##_BYTES };               \
    static inline pairs_t V##_##I##_packed(const void *data)        \
    {                                                               \
        return (pairs_t){(char *)data, V##_##I##_BYTES, V##_BYTES}; \
    }                                                               \
    LOCATE(V, I, max, >)                                            \
    LOCATE(V, I, min, <)

#define LOCATE_PADDED(V, I, name)                                                          \
    void mv2_##V##_##I##_padded_##name(const mv2_place_t *target, const mv2_place_t *left, \
                                       const mv2_place_t *right, uint64_t bytes)           \
    {                                                                                      \
        V##_##I##_##name(V##_##I##_at(target), V##_##I##_at(left), V##_##I##_at(right),    \
                         bytes / V##_##I##_BYTES);                                         \
    }

#define PADDED(type, V, I)                                                                 \
    typedef struct {                                                                       \
        V##_value value;                                                                   \
        I##_value index;                                                                   \
    } V##_##I##_struct;                                                                    \
    static inline pairs_t V##_##I##_at(const mv2_place_t *place)                           \
    {                                                                                      \
        const int64_t stride = sizeof(V##_##I##_struct);                                   \
        return place->layout == NULL                                                       \
                   ? V##_##I##_packed(mv2_place_address(*place))                           \
                   : (pairs_t){place->origin + place->position / V##_##I##_BYTES * stride, \
                               (uint64_t)stride, offsetof(V##_##I##_struct, index)};       \
    }                                                                                      \
    LOCATE_PADDED(V, I, max)                                                               \
    LOCATE_PADDED(V, I, min)

MV2_DENSE_PAIRS(PACKED)
MV2_PADDED_PAIRS(PACKED)
MV2_PADDED_PAIRS(PADDED)
