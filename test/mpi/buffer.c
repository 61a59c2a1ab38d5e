#include "mpi/buffer.h"

#include "mpi/check.h"
#include "mpi/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 128, MAX_GAP = 4, MAX_SHIFT = 64 };

void buffer_make(buffer_t *buffer, bool scattered, uint64_t seed)
{
    int order[MAX_RANKS], elements = 0;

    shuffle(&seed, order, buffer->blocks);
    for (int i = 0; i < buffer->blocks; i++) {
        const int block = scattered ? order[i] : i;
        elements += scattered ? draw_int(&seed, MAX_GAP) : 0;
        buffer->displacements[block] = elements;
        elements += buffer->counts[block];
    }
    const int before_origin = scattered && draw(&seed, 2) == 0 ? draw_int(&seed, elements + 1) : 0;
    for (int block = 0; block < buffer->blocks; block++) {
        buffer->displacements[block] -= before_origin;
    }

    const size_t alignment = draw(&seed, 4) == 0 ? 1 : buffer->element_size;
    const size_t start = GUARD_BYTES + draw(&seed, MAX_SHIFT) / alignment * alignment;
    buffer->origin = start + (size_t)before_origin * buffer->element_size;
    buffer->size = start + (size_t)elements * buffer->element_size + GUARD_BYTES;
    buffer->actual = allocate(buffer->size, 1);
    buffer->expected = allocate(buffer->size, 1);
    fill_bytes(buffer->actual, buffer->size, seed);
    memcpy(buffer->expected, buffer->actual, buffer->size);
}

void buffer_free(buffer_t *buffer)
{
    free(buffer->actual);
    free(buffer->expected);
    *buffer = (buffer_t){0};
}

void *buffer_address(const buffer_t *buffer)
{
    return buffer->actual == NULL ? NULL : buffer->actual + buffer->origin;
}

size_t buffer_offset(const buffer_t *buffer, int block)
{
    return buffer->origin + (size_t)(buffer->displacements[block] * (long)buffer->element_size);
}

bool buffer_differs(const buffer_t *buffer, char *text, size_t capacity)
{
    size_t at = 0;

    if (buffer->actual == NULL || memcmp(buffer->actual, buffer->expected, buffer->size) == 0) {
        return false;
    }
    while (buffer->actual[at] == buffer->expected[at]) {
        at++;
    }
    for (int block = 0; block < buffer->blocks; block++) {
        const size_t element = (at - buffer_offset(buffer, block)) / buffer->element_size;
        if (element < (size_t)buffer->counts[block]) {
            snprintf(text, capacity, "element %zu of the %d in block %d is wrong", element,
                     buffer->counts[block], block);
            return true;
        }
    }
    snprintf(text, capacity, "the guard at byte %ld was overwritten", (long)(at - buffer->origin));
    return true;
}
