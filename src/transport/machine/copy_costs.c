#include "transport/machine/copy_costs.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "transport/shm/cross_memory.h"

enum { MAX_CACHES = 8, TRIALS = 6 };

/* Short enough to stay in the cache, so that the kernel's own work is what differs. */
#define TRIAL_BYTES (64 * MV2_KIB)

/* Two would break even if the slots cost nothing but their two copies. */
enum { SLOW_FACTOR = 3 };

static bool read_attribute(const char *folder, int cache, const char *name, char *line, int room)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/index%d/%s", folder, cache, name);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    const bool read = fgets(line, room, file) != NULL;
    fclose(file);
    return read;
}

/* Of a mask in hexadecimal, with commas. */
static uint32_t count_bits(const char *mask)
{
    uint32_t bits = 0;
    for (; *mask != '\0'; mask++) {
        if (isxdigit((unsigned char)*mask)) {
            bits += (uint32_t)__builtin_popcountl(strtoul((char[]){*mask, '\0'}, NULL, 16));
        }
    }
    return bits;
}

uint64_t mv2_cache_share(const char *folder, uint32_t ranks)
{
    char kibibytes[32];
    char sharers[4096];
    for (int cache = MAX_CACHES - 1; cache >= 0; cache--) {
        if (read_attribute(folder, cache, "size", kibibytes, sizeof kibibytes) &&
            read_attribute(folder, cache, "shared_cpu_map", sharers, sizeof sharers)) {
            const uint64_t bytes = mv2_min(strtoull(kibibytes, NULL, 10), UINT32_MAX) * MV2_KIB;
            return bytes / mv2_max(mv2_min(count_bits(sharers), ranks), 1);
        }
    }
    return 0;
}

bool mv2_kernel_copy_is_slow(void)
{
    char *target = calloc(2, TRIAL_BYTES);
    uint64_t plain = UINT64_MAX;
    uint64_t kernel = UINT64_MAX;
    bool allowed = target != NULL;

    /* Through a pointer that the compiler cannot follow, or it would drop the copy. */
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    for (int trial = 0; trial < TRIALS && allowed; trial++) {
        char *source = memset(target + TRIAL_BYTES, trial + 1, TRIAL_BYTES);
        const uint64_t start = mv2_nanoseconds();
        copy(target, source, TRIAL_BYTES);
        const uint64_t between = mv2_nanoseconds();
        allowed = mv2_cross_read(getpid(), target, (uintptr_t)source, TRIAL_BYTES);
        kernel = mv2_min(kernel, mv2_nanoseconds() - between);
        plain = mv2_min(plain, between - start);
    }
    free(target);
    return allowed && kernel / SLOW_FACTOR > plain;
}
