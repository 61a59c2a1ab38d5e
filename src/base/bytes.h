#ifndef MV2_BASE_BYTES_H
#define MV2_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

/* memcpy(), without the call for the one or two numbers that small collectives carry. */
static inline void mv2_copy_bytes(void *target, const void *source, uint64_t length)
{
    if (length == sizeof(uint64_t)) {
        memcpy(target, source, sizeof(uint64_t));
    } else if (length == sizeof(uint32_t)) {
        memcpy(target, source, sizeof(uint32_t));
    } else if (length > 0) {
        memcpy(target, source, length);
    }
}

#endif
