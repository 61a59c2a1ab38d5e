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

/* Gives the blocks their places from item 0 on, and returns the number of places. */
static int place_blocks(buffer_t *buffer, int per_item, bool scattered, uint64_t *stream)
{
    const int empty_items = draw_int(stream, 4);
    int order[MAX_RANKS], places = 0;

    shuffle(stream, order, buffer->blocks);
    for (int i = 0; i < buffer->blocks; i++) {
        const int block = scattered ? order[i] : i;
        places += scattered ? draw_int(stream, MAX_GAP) : 0;
        buffer->items[block] = per_item > 0 ? buffer->counts[block] / per_item : empty_items;
        buffer->displacements[block] = places;
        places += buffer->items[block];
    }
    return places;
}

/* Allocates the bytes of the items from `first` to `last`, of the origin, and of the guards. */
static void make_images(buffer_t *buffer, long first, long last, uint64_t *stream)
{
    const spelling_t *spelling = &buffer->spelling;
    const long one_end = first * spelling->extent, other_end = last * spelling->extent;
    const long low = (one_end < other_end ? one_end : other_end) + spelling->low;
    const long high = (one_end < other_end ? other_end : one_end) + spelling->high;
    const size_t alignment = draw(stream, 4) == 0 ? 1 : buffer->type->size;
    const size_t start = GUARD_BYTES + draw(stream, MAX_SHIFT) / alignment * alignment;

    buffer->origin = start + (size_t)(low < 0 ? -low : 0);
    buffer->size = buffer->origin + (size_t)(high > 0 ? high : 0) + GUARD_BYTES;
    buffer->actual = allocate(buffer->size, 1);
    buffer->expected = allocate(buffer->size, 1);
    fill_bytes(buffer->actual, buffer->size, *stream);
    memcpy(buffer->expected, buffer->actual, buffer->size);
}

void buffer_make(buffer_t *buffer, unsigned manner, uint64_t seed)
{
    const bool scattered = (manner & SCATTERED) != 0, respelled = (manner & RESPELLED) != 0;
    const int per_item = respelled ? spelling_draw_length(common_divisor(buffer), &seed) : 1;
    const int places = place_blocks(buffer, per_item, scattered, &seed);
    const int before_origin = scattered && draw(&seed, 2) == 0 ? draw_int(&seed, places + 1) : 0;

    for (int block = 0; block < buffer->blocks; block++) {
        buffer->displacements[block] -= before_origin;
    }
    buffer->spelling = respelled ? spelling_draw(buffer->type, per_item, places, &seed)
                                 : spelling_plain(buffer->type);
    make_images(buffer, -before_origin, places - before_origin - (places > 0), &seed);

    if ((manner & ON_DEVICE) != 0) {
        buffer->on_device = device_map(buffer->actual, buffer->size);
    }
    buffer->address =
        (buffer->on_device != NULL ? buffer->on_device : buffer->actual) + buffer->origin;
    if (respelled && per_item > 0 && draw(&seed, 6) == 0) {
        spelling_make_absolute(&buffer->spelling, buffer->address);
        buffer->address = MPI_BOTTOM;
    }
}

void buffer_free(buffer_t *buffer)
{
    if (buffer->on_device != NULL) {
        device_unmap(buffer->on_device);
    }
    spelling_free(&buffer->spelling);
    free(buffer->actual);
    free(buffer->expected);
    *buffer = (buffer_t){0};
}

static long item_offset(const buffer_t *buffer, int block, int item)
{
    return (long)buffer->origin + (buffer->displacements[block] + item) * buffer->spelling.extent;
}

void buffer_put(const buffer_t *buffer, char *image, int block, const char *packed)
{
    const spelling_t *spelling = &buffer->spelling;

    if (spelling->run_count == 1 && spelling->runs[0].bytes == spelling->extent) {
        memcpy(image + item_offset(buffer, block, 0) + spelling->low, packed,
               (size_t)(buffer->items[block] * spelling->extent));
        return;
    }
    for (int item = 0; item < buffer->items[block]; item++) {
        for (int i = 0; i < spelling->run_count; i++) {
            const byte_run_t run = spelling->runs[i];
            memcpy(image + item_offset(buffer, block, item) + run.offset, packed,
                   (size_t)run.bytes);
            packed += run.bytes;
        }
    }
}

/* The number of the block's element that has this byte, or else -1. */
static long element_at(const buffer_t *buffer, int block, long at)
{
    long packed = 0;

    for (int item = 0; item < buffer->items[block]; item++) {
        for (int i = 0; i < buffer->spelling.run_count; i++) {
            const byte_run_t run = buffer->spelling.runs[i];
            const long inside = at - item_offset(buffer, block, item) - run.offset;
            if (inside >= 0 && inside < run.bytes) {
                return (packed + inside) / (long)buffer->type->size;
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
            snprintf(text, capacity, "element %ld of the %d in block %d is wrong", element,
                     buffer->counts[block], block);
            return true;
        }
    }
    snprintf(text, capacity, "the gap or guard at byte %ld was overwritten",
             at - (long)buffer->origin);
    return true;
}
