/* Where a span's bytes start, whether or not its buffer has a layout. */
#ifndef MV2_BASE_PLACE_H
#define MV2_BASE_PLACE_H

#include "base/layout.h"

typedef struct mv2_place {
    char *origin;
    int64_t position;           /* in the packed stream */
    const mv2_layout_t *layout; /* NULL if memory holds that stream itself */
} mv2_place_t;

static inline mv2_place_t mv2_place_at(const void *address)
{
    return (mv2_place_t){.origin = (char *)address};
}

static inline mv2_place_t mv2_place_after(mv2_place_t place, uint64_t bytes)
{
    place.position += (int64_t)bytes;
    return place;
}

/* For one without a layout. MPI_BOTTOM makes a null origin legal, to which C may not add. */
static inline char *mv2_place_address(mv2_place_t place)
{
    return (char *)((uintptr_t)place.origin + (uintptr_t)place.position);
}

static inline bool mv2_places_coincide(mv2_place_t a, mv2_place_t b)
{
    return a.layout == b.layout &&
           (a.layout == NULL ? mv2_place_address(a) == mv2_place_address(b)
                             : a.origin == b.origin && a.position == b.position);
}

/* In one buffer with a layout, the target may overlap a source that lies behind it. */
void mv2_place_copy(mv2_place_t target, mv2_place_t source, uint64_t length);

#endif
