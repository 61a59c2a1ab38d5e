#include "side.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 64, GUARD_VALUE = 0xe7 };

void side_allocate(side_t *side, bool scattered, size_t skew)
{
    uint64_t end = 0;

    for (unsigned i = 0; i < side->blocks; i++) {
        const unsigned block = scattered ? side->blocks - 1 - i : i;
        side->displacements[block] = end + (scattered ? 1 + i % 2 : 0);
        end = side->displacements[block] + side->counts[block];
    }
    side->start = GUARD_BYTES + skew;
    side->bytes = side->start + end * side->element + GUARD_BYTES;
    side->actual = malloc(side->bytes);
    side->expected = malloc(side->bytes);
    REQUIRE(side->actual != NULL && side->expected != NULL);
}

void side_free(const side_t *side)
{
    free(side->actual);
    free(side->expected);
}

void side_clear(const side_t *side)
{
    /* It differs by rank, so that a gap which is sent along does not pass for a guard. */
    memset(side->expected, GUARD_VALUE + (int)job_rank(), side->bytes);
}

void side_load(const side_t *side)
{
    memcpy(side->actual, side->expected, side->bytes);
}

uint8_t *side_buffer(const side_t *side)
{
    return side->actual + side->start;
}

uint64_t side_total(const side_t *side)
{
    uint64_t total = 0;
    for (unsigned block = 0; block < side->blocks; block++) {
        total += side->counts[block];
    }
    return total;
}

static size_t offset_of(const side_t *side, unsigned block)
{
    return side->start + side->displacements[block] * side->element;
}

uint8_t *side_expected(const side_t *side, unsigned block)
{
    return side->expected + offset_of(side, block);
}

void side_excuse(const side_t *side, unsigned block)
{
    memcpy(side_expected(side, block), side->actual + offset_of(side, block),
           side->counts[block] * side->element);
}

void side_check(const side_t *side, const char *call, const char *name)
{
    if (memcmp(side->actual, side->expected, side->bytes) == 0) {
        return;
    }
    size_t at = 0;
    while (side->actual[at] == side->expected[at]) {
        at++;
    }
    FAIL("%s: byte %td of the %zu of its %s is 0x%02x, not 0x%02x", call,
         (ptrdiff_t)(at - side->start), side->bytes - side->start - GUARD_BYTES, name,
         side->actual[at], side->expected[at]);
}
