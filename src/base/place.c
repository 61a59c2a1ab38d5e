#include "base/place.h"

#include "base/bytes.h"

/* Small enough for any thread's stack, and to stay in the first cache. */
enum { BUFFER_BYTES = 4096 };

__attribute__((noinline)) static void copy_between_layouts(mv2_place_t target, mv2_place_t source,
                                                           uint64_t length)
{
    if (target.layout == source.layout && target.origin != source.origin &&
        mv2_layout_copy_alike(source.layout, target.origin, target.position, source.origin,
                              source.position, length)) {
        return;
    }
    char buffer[BUFFER_BYTES];
    for (uint64_t at = 0; at < length; at += sizeof buffer) {
        const uint64_t part = mv2_min(sizeof buffer, length - at);
        mv2_layout_pack(source.layout, source.origin, source.position + (int64_t)at, buffer, part);
        mv2_layout_unpack(target.layout, target.origin, target.position + (int64_t)at, buffer,
                          part);
    }
}

void mv2_place_copy(mv2_place_t target, mv2_place_t source, uint64_t length)
{
    if (target.layout == NULL && source.layout == NULL) {
        mv2_copy_bytes(mv2_place_address(target), mv2_place_address(source), length);
    } else if (target.layout == NULL) {
        mv2_layout_pack(source.layout, source.origin, source.position, mv2_place_address(target),
                        length);
    } else if (source.layout == NULL) {
        mv2_layout_unpack(target.layout, target.origin, target.position, mv2_place_address(source),
                          length);
    } else {
        copy_between_layouts(target, source, length);
    }
}
