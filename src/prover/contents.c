#include "prover/contents.h"

#include "base/numbers.h"
#include "prover/names.h"

bool mv2_contents_read(mv2_range_map_t *contents, const mv2_region_t *region, mv2_data_t *data,
                       mv2_error_t *fault)
{
    data->count = 0;
    for (uint64_t index = 0; index < region->count; index++) {
        for (mv2_range_t rest = mv2_piece(region, index); rest.length > 0;) {
            const mv2_map_run_t run = mv2_map_run(contents, rest);
            if (run.value == 0) {
                rest.length = run.length;
                return mv2_fail(fault, "uninitialised: nothing has written %s",
                                mv2_span_name(mv2_span_of(rest)).text);
            }
            if (!mv2_data_append(data, (mv2_map_run_t){run.length, run.value + rest.start})) {
                return false;
            }
            mv2_range_skip(&rest, run.length);
        }
    }
    return true;
}

bool mv2_contents_write(mv2_range_map_t *contents, const mv2_region_t *region,
                        const mv2_data_t *data)
{
    uint64_t next_piece = 0;
    mv2_range_t room = {0};
    for (size_t index = 0; index < data->count; index++) {
        mv2_range_t symbols = {data->items[index].value, data->items[index].length};
        while (symbols.length > 0) {
            room = room.length > 0 ? room : mv2_piece(region, next_piece++);
            const mv2_range_t part = {room.start, mv2_min(room.length, symbols.length)};
            if (!mv2_map_set(contents, part, symbols.start - part.start)) {
                return false;
            }
            mv2_range_skip(&room, part.length);
            mv2_range_skip(&symbols, part.length);
        }
    }
    return true;
}
