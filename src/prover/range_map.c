#include "prover/range_map.h"

#include "base/numbers.h"
#include "prover/array.h"

static const mv2_boundary_t *boundary(const mv2_range_map_t *map, size_t index)
{
    return &map->items[index < map->gap ? index : index + map->capacity - map->count];
}

static uint64_t value_before(const mv2_range_map_t *map, size_t index)
{
    return index > 0 ? boundary(map, index - 1)->value : 0;
}

/* How many boundaries lie below `address`, found in ever longer leaps from `guess`. */
static inline size_t count_below(const mv2_range_map_t *map, uint64_t address, size_t guess)
{
    size_t low = mv2_min(guess, map->count);
    size_t high = low;
    for (size_t leap = 1; low > 0 && boundary(map, low - 1)->start >= address; leap *= 2) {
        high = low - 1;
        low -= mv2_min(leap, low);
    }
    for (size_t leap = 1; high < map->count && boundary(map, high)->start < address; leap *= 2) {
        low = high + 1;
        high = mv2_min(high + leap, map->count);
    }
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (boundary(map, middle)->start < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void move_gap(mv2_range_map_t *map, size_t to)
{
    const size_t spare = map->capacity - map->count;
    mv2_boundary_t *items = map->items;
    if (to < map->gap) {
        memmove(items + to + spare, items + to, (map->gap - to) * sizeof *items);
    } else if (to > map->gap) {
        memmove(items + map->gap, items + map->gap + spare, (to - map->gap) * sizeof *items);
    }
    map->gap = to;
}

static void insert(mv2_range_map_t *map, uint64_t start, uint64_t value)
{
    if (value != value_before(map, map->gap)) {
        map->items[map->gap++] = (mv2_boundary_t){start, value};
        map->count++;
    }
}

mv2_map_run_t mv2_map_run(mv2_range_map_t *map, mv2_range_t range)
{
    const size_t next = count_below(map, range.start + 1, map->last_read);
    const uint64_t reach = next < map->count ? boundary(map, next)->start : UINT64_MAX;
    map->last_read = next;
    return (mv2_map_run_t){mv2_min(range.length, reach - range.start), value_before(map, next)};
}

uint64_t mv2_map_max(mv2_range_map_t *map, mv2_range_t range)
{
    uint64_t greatest = 0;
    while (range.length > 0) {
        const mv2_map_run_t run = mv2_map_run(map, range);
        greatest = mv2_max(greatest, run.value);
        mv2_range_skip(&range, run.length);
    }
    return greatest;
}

bool mv2_map_set(mv2_range_map_t *map, mv2_range_t range, uint64_t value)
{
    if (range.length == 0) {
        return true;
    }
    if (map->count + 2 > map->capacity) {
        move_gap(map, map->count);
        if (!MV2_RESERVE(map, 2)) {
            return false;
        }
    }
    const uint64_t end = range.start + range.length;
    const size_t first = count_below(map, range.start, map->gap);
    const size_t past = count_below(map, end + 1, first);
    const uint64_t beyond = value_before(map, past);

    /* The boundaries from `first` to `past` join the spare room. */
    move_gap(map, mv2_min(mv2_max(map->gap, first), past));
    map->gap = first;
    map->count -= past - first;
    insert(map, range.start, value);
    insert(map, end, beyond);
    return true;
}

void mv2_map_clear(mv2_range_map_t *map)
{
    map->count = map->gap = 0;
}

void mv2_map_release(mv2_range_map_t *map)
{
    free(map->items);
    *map = (mv2_range_map_t){0};
}
