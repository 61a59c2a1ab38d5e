/* Layouts, against the naive map from each byte of a stream to its address. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "type_map.h"

enum { TYPES = 1500, RANGES = 4, LONGEST = 7000 };

typedef struct range {
    const type_map_t *map;
    typed_buffer_t buffer;
    int64_t position, end;
    unsigned patience; /* how many more pieces a visitor takes */
} range_t;

static char *byte_at(const range_t *range, int64_t position)
{
    return range->buffer.origin + type_map_offset(range->map, position);
}

static void for_random_ranges(uint64_t seed, void (*check)(range_t *range))
{
    for (unsigned type = 0; type < TYPES; type++) {
        type_map_t map = type_map_random(&seed);
        for (unsigned index = 0; index < RANGES; index++) {
            range_t range = {.map = &map, .patience = 1 + (unsigned)draw(&seed, 2000)};
            range.position = (int64_t)draw(&seed, 6 * (uint64_t)map.size) - 3 * map.size;
            range.end = range.position + (int64_t)draw(&seed, index % 2 == 0 ? LONGEST : 40);
            range.buffer = type_map_allocate(&map, range.position, range.end);
            check(&range);
            free(range.buffer.memory);
        }
        type_map_release(&map);
    }
}

static char value_of(int64_t position)
{
    return (char)(position * 7 + position / 251);
}

static void check_pack(range_t *range)
{
    const size_t length = (size_t)(range->end - range->position);
    char expected[LONGEST + 1], packed[LONGEST + 1];
    for (size_t at = 0; at < length; at++) {
        const int64_t position = range->position + (int64_t)at;
        *byte_at(range, position) = expected[at] = value_of(position);
    }
    packed[length] = expected[length] = TYPE_MAP_GAP;
    mv2_layout_pack(range->map->layout, range->buffer.origin, range->position, packed, length);
    assert_true(memcmp(packed, expected, length + 1) == 0);
}

static void check_unpack(range_t *range)
{
    const typed_buffer_t *buffer = &range->buffer;
    char *expected = memset(malloc(buffer->bytes), TYPE_MAP_GAP, buffer->bytes);
    char packed[LONGEST];
    for (int64_t position = range->position; position < range->end; position++) {
        packed[position - range->position] = value_of(position);
        expected[byte_at(range, position) - buffer->memory] = value_of(position);
    }
    mv2_layout_unpack(range->map->layout, buffer->origin, range->position, packed,
                      (uint64_t)(range->end - range->position));
    assert_true(memcmp(buffer->memory, expected, buffer->bytes) == 0);
    free(expected);
}

// NOLINTNEXTLINE(readability-non-const-parameter): a visitor may write.
static bool follow(void *argument, char *piece, uint64_t length)
{
    range_t *range = argument;
    bool right = range->patience > 0 && length > 0;
    for (uint64_t at = 0; at < length; at++) {
        right &= &piece[at] == byte_at(range, range->position++);
    }
    assert_true(right);
    return --range->patience > 0;
}

static void check_visit(range_t *range)
{
    const bool finished =
        mv2_layout_visit(range->map->layout, range->buffer.origin, range->position,
                         (uint64_t)(range->end - range->position), follow, range);
    assert_int_equal(finished, range->patience > 0);
    assert_true(finished ? range->position == range->end : range->position <= range->end);
}

static void packing_reads_the_mapped_bytes(void **state)
{
    (void)state;
    for_random_ranges(1, check_pack);
}

static void unpacking_leaves_the_gaps(void **state)
{
    (void)state;
    for_random_ranges(2, check_unpack);
}

static void a_visit_shows_each_byte_in_order_until_it_is_stopped(void **state)
{
    (void)state;
    for_random_ranges(3, check_visit);
}

static void check_copy(range_t *range)
{
    const type_map_t *map = range->map;
    const int64_t ahead = (int64_t)(range->patience % 3) * map->size;
    range_t target = {
        .map = map, .buffer = type_map_allocate(map, range->position + ahead, range->end + ahead)};
    range_t expected = {
        .map = map, .buffer = type_map_allocate(map, range->position + ahead, range->end + ahead)};

    for (int64_t position = range->position; position < range->end; position++) {
        *byte_at(range, position) = value_of(position);
    }
    for (int64_t position = range->position; position < range->end; position++) {
        *byte_at(&expected, position + ahead) = *byte_at(range, position);
    }
    assert_true(mv2_layout_copy_alike(map->layout, target.buffer.origin, range->position + ahead,
                                      range->buffer.origin, range->position,
                                      (uint64_t)(range->end - range->position)));
    assert_true(memcmp(target.buffer.memory, expected.buffer.memory, target.buffer.bytes) == 0);
    assert_true(map->size == 1 || !mv2_layout_copy_alike(map->layout, NULL, 1, NULL, 0, 1));
    free(target.buffer.memory);
    free(expected.buffer.memory);
}

static void a_copy_within_one_layout_leaves_the_gaps(void **state)
{
    (void)state;
    for_random_ranges(4, check_copy);
}

static void pieces_of_any_length_are_copied_exactly(void **state)
{
    enum { MOST = 200, COUNT = 3, STRIDE = MOST + 1 };
    char packed[COUNT * MOST];
    (void)state;
    for (size_t at = 0; at < sizeof packed; at++) {
        packed[at] = value_of((int64_t)at + 1);
    }
    for (size_t length = 1; length <= MOST; length++) {
        mv2_layout_t *layout = mv2_layout_append(mv2_layout_create(STRIDE), 0, length);
        char spread[COUNT][STRIDE] = {0}, expected[COUNT][STRIDE] = {0};
        for (size_t piece = 0; piece < COUNT; piece++) {
            memcpy(expected[piece], packed + piece * length, length);
        }
        mv2_layout_unpack(layout, spread, 0, packed, COUNT * length);
        assert_true(memcmp(spread, expected, sizeof spread) == 0);
        mv2_layout_free(layout);
    }
}

static void a_long_vector_of_pairs_takes_little_room(void **state)
{
    (void)state;
    mv2_layout_t *layout = mv2_layout_create(0);
    for (int64_t index = 0; index < 100000; index++) {
        layout = mv2_layout_append(mv2_layout_append(layout, 24 * index, 8), 24 * index + 8, 4);
    }
    assert_true(malloc_usable_size(layout) < 256);
    mv2_layout_free(layout);
}

static void a_null_origin_and_an_extent_of_zero_are_legal(void **state)
{
    (void)state;
    const char text[] = "abcde";
    char packed[8] = "";
    mv2_layout_t *layout = mv2_layout_create(0);
    mv2_layout_pack(layout, NULL, 0, packed, 0);
    layout = mv2_layout_append(layout, (intptr_t)&text[3], 2);
    layout = mv2_layout_append(layout, (intptr_t)&text[0], 1);
    mv2_layout_pack(layout, NULL, -2, packed, 7);
    assert_string_equal(packed, "eadeade");
    assert_null(mv2_layout_append(NULL, 0, 1));
    mv2_layout_free(layout);
}

static bool note_piece(void *argument, char *piece, uint64_t length)
{
    *(char **)argument = piece + length;
    return true;
}

static void positions_pass_32_bits(void **state)
{
    (void)state;
    const int64_t big = INT64_C(1) << 33;
    char *end = NULL;
    mv2_layout_t *layout = mv2_layout_append(mv2_layout_create(4 * big), 0, (uint64_t)big);
    layout = mv2_layout_append(layout, 2 * big, 8);
    mv2_layout_visit(layout, NULL, 5 * (big + 8) + big, 3, note_piece, &end);
    assert_int_equal((uintptr_t)end, 22 * big + 3);
    mv2_layout_free(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_reads_the_mapped_bytes),
        cmocka_unit_test(unpacking_leaves_the_gaps),
        cmocka_unit_test(a_visit_shows_each_byte_in_order_until_it_is_stopped),
        cmocka_unit_test(a_copy_within_one_layout_leaves_the_gaps),
        cmocka_unit_test(pieces_of_any_length_are_copied_exactly),
        cmocka_unit_test(a_long_vector_of_pairs_takes_little_room),
        cmocka_unit_test(a_null_origin_and_an_extent_of_zero_are_legal),
        cmocka_unit_test(positions_pass_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
