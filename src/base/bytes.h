#ifndef MV2_BASE_BYTES_H
#define MV2_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

#include "base/numbers.h"

/* Above 2 KiB the C library copies with a string instruction. Some AMD processors run that 15 times
 * slower if the target lies just further into its page than the source, as a large block from
 * malloc() does beside a slot. Shorter pieces avoid it, but cost other processors up to a quarter,
 * so it is timed when mv2 is loaded. */
enum { MV2_SAFE_COPY_BYTES = 2048, MV2_JUST_FURTHER = 32 };
extern bool mv2_string_copy_stalls;

__attribute__((noinline, unused)) static void mv2_copy_in_pieces(char *target, const char *source,
                                                                 uint64_t length)
{
    /* Were the compiler to know the bound, it would use a string instruction itself. */
    volatile const uint64_t piece = MV2_SAFE_COPY_BYTES;
    for (uint64_t at = 0; at < length; at += piece) {
        memcpy(target + at, source + at, mv2_min(piece, length - at));
    }
}

/* memcpy() for users' data, whose address may be NULL if it is empty. */
__attribute__((noinline, unused)) static void mv2_copy_long(void *target, const void *source,
                                                            uint64_t length)
{
    enum { PAGE = 4096 };
    const uintptr_t further = ((uintptr_t)target - (uintptr_t)source) % PAGE;
    if (length == 0 || (further > 0 && further < MV2_JUST_FURTHER && mv2_string_copy_stalls)) {
        mv2_copy_in_pieces(target, source, length);
    } else {
        memcpy(target, source, length);
    }
}

/* The same, without the call for the one or two numbers that small collectives carry. */
static inline void mv2_copy_bytes(void *target, const void *source, uint64_t length)
{
    if (__builtin_expect(length == sizeof(uint64_t), 1)) {
        memcpy(target, source, sizeof(uint64_t));
    } else if (length == sizeof(uint32_t)) {
        memcpy(target, source, sizeof(uint32_t));
    } else if (length > 0) {
        mv2_copy_long(target, source, length);
    }
}

#endif
