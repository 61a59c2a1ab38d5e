#include "transport/shm/streaming.h"

#include <string.h>

#include "base/numbers.h"

enum { LINE = 64 };

void mv2_fetch(char *target, const char *source, uint64_t length)
{
    enum { AHEAD = 16 * LINE };
    uint64_t at = 0;
    for (; at + LINE <= length; at += LINE) {
        __builtin_prefetch((const void *)((uintptr_t)source + at + AHEAD));
        memcpy(target + at, source + at, LINE);
    }
    memcpy(target + at, source + at, length - at);
}

#ifdef __x86_64__

#include <emmintrin.h>

bool mv2_streaming_can_pay(void)
{
    return __builtin_cpu_is("amd");
}

void mv2_stream(char *target, const char *source, uint64_t length)
{
    uint64_t at = mv2_min(-(uintptr_t)target % LINE, length);
    memcpy(target, source, at);
    for (; at + LINE <= length; at += LINE) {
#pragma GCC unroll 4
        for (uint64_t part = at; part < at + LINE; part += sizeof(__m128i)) {
            _mm_stream_si128((__m128i *)(void *)(target + part),
                             _mm_loadu_si128((const __m128i *)(const void *)(source + part)));
        }
    }
    memcpy(target + at, source + at, length - at);
}

void mv2_stream_fence(void)
{
    _mm_sfence();
}

#else

bool mv2_streaming_can_pay(void)
{
    return false;
}

void mv2_stream(char *target, const char *source, uint64_t length)
{
    memcpy(target, source, length);
}

void mv2_stream_fence(void)
{
}

#endif
