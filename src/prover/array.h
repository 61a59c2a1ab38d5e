/* Growing arrays. Throughout the prover, false without an error's text means: out of memory. */
#ifndef MV2_PROVER_ARRAY_H
#define MV2_PROVER_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Starts out zeroed. Release `items` with free(). */
#define MV2_ARRAY(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `more` items behind the `count` that are there. */
#define MV2_RESERVE(array, more)                                                  \
    ((array)->count + (more) <= (array)->capacity ||                              \
     mv2_array_grow(&(array)->items, &(array)->capacity, (array)->count + (more), \
                    sizeof *(array)->items))

static inline bool mv2_array_grow(void *address_of_items, size_t *capacity, size_t needed,
                                  size_t item_bytes)
{
    /* Less than doubling, because thousands of ranks each keep their slack. */
    const size_t room = needed + needed / 4 + 12;
    void *items;
    memcpy(&items, address_of_items, sizeof items);
    items = realloc(items, room * item_bytes);
    if (items == NULL) {
        return false;
    }
    memcpy(address_of_items, &items, sizeof items);
    *capacity = room;
    return true;
}

#endif
