#include "mpi/buffer.h"

#include "mpi/check.h"
#include "mpi/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 128, MAX_GAP = 4, MAX_SHIFT = 64 };

static int common_divisor(const buffer_t *buffer)
{
    int divisor = 0;

    for (int block = 0; block < buffer->blocks; block++) {
        for (int other = buffer->counts[block]; other != 0;) {
            const int rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return divisor;
}

typedef struct {
    long low, high;
} bounds_t;

/* Of the bytes of the items from `first` to `last`. */
static bounds_t bounds_of(const spelling_t *spelling, long first, long last)
{
    const long one_end = first * spelling->extent, other_end = last * spelling->extent;

    return (bounds_t){(one_end < other_end ? one_end : other_end) + spelling->low,
                      (one_end < other_end ? other_end : one_end) + spelling->high};
}

/* How many elements of a block an item has. With 0 it is empty, and with PACKED_BYTES one byte. */
enum { PACKED_BYTES = -1 };

static int draw_length(int count, unsigned manner, uint64_t *stream)
{
    if ((manner & RESPELLED) == 0) {
        return 1;
    }
    return draw(stream, 12) == 0 ? PACKED_BYTES : spelling_draw_length(count, stream);
}

static int items_of(const buffer_t *buffer, int block, int length, int empty_items)
{
    if (length == PACKED_BYTES) {
        return buffer->counts[block] * (int)buffer->types[block]->size;
    }
    return length > 0 ? buffer->counts[block] / length : empty_items;
}

static spelling_t spell(const type_t *type, int length, int places, unsigned manner,
                        uint64_t *stream)
{
    if ((manner & RESPELLED) != 0 && length != PACKED_BYTES) {
        return spelling_draw(type, length, places, stream);
    }
    return spelling_plain(length == PACKED_BYTES ? type_of(MPI_PACKED) : type);
}

/* All blocks have one datatype, and lie at multiples of its extent. */
static bounds_t place_by_items(buffer_t *buffer, unsigned manner, uint64_t *stream)
{
    const bool scattered = (manner & SCATTERED) != 0;
    const int length = buffer->given != NULL ? buffer->given_length
                                             : draw_length(common_divisor(buffer), manner, stream);
    const int empty_items = draw_int(stream, 4);
    int order[MAX_BLOCKS], places = 0;

    shuffle(stream, order, buffer->blocks);
    for (int i = 0; i < buffer->blocks; i++) {
        const int block = scattered ? order[i] : i;
        places += scattered ? draw_int(stream, MAX_GAP) : 0;
        buffer->items[block] = items_of(buffer, block, length, empty_items);
        buffer->displacements[block] = places;
        places += buffer->items[block];
    }
    buffer->spelling_count = 1;
    buffer->spellings = buffer->given;
    if (buffer->given == NULL) {
        buffer->spellings = allocate(1, sizeof *buffer->spellings);
        *buffer->spellings = spell(buffer->types[0], length, places, manner, stream);
    }
    const int before_origin = scattered && draw(stream, 2) == 0 ? draw_int(stream, places + 1) : 0;
    for (int block = 0; block < buffer->blocks; block++) {
        buffer->displacements[block] -= before_origin;
        buffer->offsets[block] = buffer->displacements[block] * buffer->spellings->extent;
    }
    return bounds_of(buffer->spellings, -before_origin, places - before_origin - (places > 0));
}

static bounds_t place_by_bytes(buffer_t *buffer, unsigned manner, uint64_t *stream)
{
    int order[MAX_BLOCKS];
    long end = 0;

    buffer->spelling_count = buffer->blocks;
    buffer->spellings = allocate((size_t)buffer->blocks, sizeof *buffer->spellings);
    shuffle(stream, order, buffer->blocks);
    for (int i = 0; i < buffer->blocks; i++) {
        const int block = order[i], length = draw_length(buffer->counts[block], manner, stream);
        const int items = items_of(buffer, block, length, draw_int(stream, 4));
        buffer->items[block] = items;
        buffer->spellings[block] = spell(buffer->types[block], length, items, manner, stream);
        const bounds_t bounds = bounds_of(&buffer->spellings[block], 0, items - (items > 0));
        buffer->offsets[block] = end + draw_int(stream, MAX_GAP) - bounds.low;
        end = buffer->offsets[block] + bounds.high;
    }
    const long before_origin = draw(stream, 2) == 0 ? (long)draw(stream, (uint64_t)end + 1) : 0;
    for (int block = 0; block < buffer->blocks; block++) {
        buffer->offsets[block] -= before_origin;
    }
    return (bounds_t){-before_origin, end - before_origin};
}

/* Allocates the bytes within the bounds, those of the origin, and the guards. */
static void make_images(buffer_t *buffer, bounds_t bounds, uint64_t *stream)
{
    const size_t size = buffer->types[0]->size;
    const size_t alignment = draw(stream, 4) == 0 ? 1 : size & -size;
    const size_t start = GUARD_BYTES + draw(stream, MAX_SHIFT) / alignment * alignment;

    buffer->origin = start + (size_t)(bounds.low < 0 ? -bounds.low : 0);
    buffer->size = buffer->origin + (size_t)(bounds.high > 0 ? bounds.high : 0) + GUARD_BYTES;
    buffer->actual = allocate(buffer->size, 1);
    buffer->expected = allocate(buffer->size, 1);
    fill_bytes(buffer->actual, buffer->size, *stream);
    memcpy(buffer->expected, buffer->actual, buffer->size);
}

static bool has_one_type(const buffer_t *buffer)
{
    for (int block = 1; block < buffer->blocks; block++) {
        if (buffer->types[block] != buffer->types[0]) {
            return false;
        }
    }
    return true;
}

void buffer_make(buffer_t *buffer, unsigned manner, uint64_t seed)
{
    /* Only blocks of one datatype may interleave. */
    const bool by_bytes =
        (manner & TYPE_PER_BLOCK) != 0 && (!has_one_type(buffer) || draw(&seed, 2) == 0);

    make_images(buffer, (by_bytes ? place_by_bytes : place_by_items)(buffer, manner, &seed), &seed);
    if ((manner & ON_DEVICE) != 0) {
        buffer->on_device = device_map(buffer->actual, buffer->size);
    }
    buffer->address =
        (buffer->on_device != NULL ? buffer->on_device : buffer->actual) + buffer->origin;
    if ((manner & RESPELLED) != 0 && buffer->spellings->run_count > 0 && draw(&seed, 6) == 0) {
        for (int i = 0; i < buffer->spelling_count; i++) {
            spelling_make_absolute(&buffer->spellings[i], buffer->address);
        }
        buffer->address = MPI_BOTTOM;
    }
}

void buffer_free_handles(buffer_t *buffer)
{
    for (int i = 0; buffer->given == NULL && i < buffer->spelling_count; i++) {
        spelling_free_handle(&buffer->spellings[i]);
    }
}

void buffer_free(buffer_t *buffer)
{
    if (buffer->on_device != NULL) {
        device_unmap(buffer->on_device);
    }
    if (buffer->given == NULL) {
        for (int i = 0; i < buffer->spelling_count; i++) {
            spelling_free(&buffer->spellings[i]);
        }
        free(buffer->spellings);
    }
    free(buffer->actual);
    free(buffer->expected);
    *buffer = (buffer_t){0};
}

static long item_offset(const buffer_t *buffer, int block, int item)
{
    return (long)buffer->origin + buffer->offsets[block] +
           item * buffer_spelling(buffer, block)->extent;
}

static void copy_block(const buffer_t *buffer, int block, char *to, const char *from, bool packs)
{
    const spelling_t *spelling = buffer_spelling(buffer, block);
    const bool dense = spelling_is_dense(spelling);
    const int items = buffer->items[block];
    long packed = 0;

    for (int item = 0; item < (dense ? items > 0 : items); item++) {
        for (int i = 0; i < spelling->run_count; i++) {
            const long at = item_offset(buffer, block, item) + spelling->runs[i].offset;
            const long bytes = spelling->runs[i].bytes * (dense ? items : 1);
            memcpy(to + (packs ? packed : at), from + (packs ? at : packed), (size_t)bytes);
            packed += bytes;
        }
    }
}

void buffer_put(const buffer_t *buffer, char *image, int block, const char *packed)
{
    copy_block(buffer, block, image, packed, false);
}

void buffer_get(const buffer_t *buffer, const char *image, int block, char *packed)
{
    copy_block(buffer, block, packed, image, true);
}

/* The number of the block's element that has this byte, or else -1. */
static long element_at(const buffer_t *buffer, int block, long at)
{
    const spelling_t *spelling = buffer_spelling(buffer, block);
    long packed = 0;

    for (int item = 0; item < buffer->items[block]; item++) {
        for (int i = 0; i < spelling->run_count; i++) {
            const byte_run_t run = spelling->runs[i];
            const long inside = at - item_offset(buffer, block, item) - run.offset;
            if (inside >= 0 && inside < run.bytes) {
                return (packed + inside) / (long)buffer->types[block]->size;
            }
            packed += run.bytes;
        }
    }
    return -1;
}

bool buffer_differs(const buffer_t *buffer, char *text, size_t capacity)
{
    long at = 0;

    if (buffer->actual == NULL || memcmp(buffer->actual, buffer->expected, buffer->size) == 0) {
        return false;
    }
    while (buffer->actual[at] == buffer->expected[at]) {
        at++;
    }
    for (int block = 0; block < buffer->blocks; block++) {
        const long element = element_at(buffer, block, at);
        if (element >= 0) {
            snprintf(text, capacity, "element %ld of the %d in block %d, of %s, is wrong", element,
                     buffer->counts[block], block, buffer_spelling(buffer, block)->name);
            return true;
        }
    }
    snprintf(text, capacity, "the gap or guard at byte %ld was overwritten",
             at - (long)buffer->origin);
    return true;
}
