#include "transport/machine/locked_memory.h"

#include <inttypes.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/numbers.h"

/* Only trying tells whether the process is exempt from its limit. No page is touched. */
static bool is_exempt(uint64_t bytes)
{
    void *room = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        return false;
    }
    const bool locked = mlock2(room, bytes, MLOCK_ONFAULT) == 0;
    munmap(room, bytes);
    return locked;
}

bool mv2_may_lock(uint64_t bytes, mv2_error_t *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return limit.rlim_cur >= bytes || is_exempt(bytes) ||
           mv2_fail(error,
                    "this process may lock only %" PRIu64 " KiB of memory, and UCX needs %" PRIu64
                    " on verbs; raise ulimit -l",
                    (uint64_t)limit.rlim_cur / MV2_KIB, bytes / MV2_KIB);
}
