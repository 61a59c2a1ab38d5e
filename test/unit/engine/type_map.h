/* Random datatypes, each as a layout and as the naive list of its bytes' offsets. */
#ifndef MV2_TEST_ENGINE_TYPE_MAP_H
#define MV2_TEST_ENGINE_TYPE_MAP_H

#include "base/hash.h"
#include "base/layout.h"

typedef struct type_map {
    mv2_layout_t *layout; /* NULL for contiguous bytes */
    int64_t extent, size;
    int64_t *offsets;
} type_map_t;

static inline uint64_t draw(uint64_t *seed, uint64_t below)
{
    *seed = mv2_hash(*seed, 1);
    return *seed % below;
}

/* No two bytes of its stream share an address. */
type_map_t type_map_random(uint64_t *seed);
type_map_t type_map_contiguous(void);
void type_map_release(type_map_t *map);

/* From the origin. */
static inline int64_t type_map_offset(const type_map_t *map, int64_t position)
{
    const int64_t within = (position % map->size + map->size) % map->size;
    return (position - within) / map->size * map->extent + map->offsets[within];
}

/* Steps through a stream without dividing. */
typedef struct map_cursor {
    const type_map_t *map;
    int64_t element, within;
} map_cursor_t;

static inline map_cursor_t type_map_cursor(const type_map_t *map, int64_t position)
{
    const int64_t within = (position % map->size + map->size) % map->size;
    return (map_cursor_t){map, (position - within) / map->size * map->extent, within};
}

static inline int64_t type_map_next(map_cursor_t *cursor)
{
    const int64_t offset = cursor->element + cursor->map->offsets[cursor->within];
    if (++cursor->within == cursor->map->size) {
        cursor->within = 0;
        cursor->element += cursor->map->extent;
    }
    return offset;
}

/* Memory for the stream's positions from `first` up to `end`, with a margin. All of it starts out
 * as TYPE_MAP_GAP. */
typedef struct typed_buffer {
    char *memory, *origin;
    size_t bytes;
} typed_buffer_t;

enum { TYPE_MAP_GAP = 0x5a };

typed_buffer_t type_map_allocate(const type_map_t *map, int64_t first, int64_t end);

#endif
