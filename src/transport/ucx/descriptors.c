#include "transport/ucx/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

#include "base/numbers.h"

enum {
    LEAST = 12,   /* for a worker on one device, and its first few connections */
    AMPLE = 64,   /* for a worker on many */
    PER_PEER = 2, /* each may connect to the other */
};

static struct rlimit limits(void)
{
    struct rlimit files = {INT_MAX, INT_MAX};
    getrlimit(RLIMIT_NOFILE, &files);
    return files;
}

/* It stops counting at `enough`. */
static uint64_t count_spare(uint64_t limit, uint64_t enough)
{
    uint64_t spare = 0;
    for (int descriptor = (int)mv2_min(limit, INT_MAX); descriptor-- > 0 && spare < enough;) {
        spare += fcntl(descriptor, F_GETFD) < 0;
    }
    return spare;
}

void mv2_allow_descriptors_for(uint32_t peers)
{
    const uint64_t wanted = AMPLE + PER_PEER * (uint64_t)peers;
    struct rlimit files = limits();

    if (files.rlim_cur < files.rlim_max) {
        const uint64_t missing = wanted - count_spare(files.rlim_cur, wanted);
        files.rlim_cur = mv2_min(files.rlim_cur + missing, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

bool mv2_has_spare_descriptors(mv2_error_t *error)
{
    const uint64_t limit = limits().rlim_cur;
    const uint64_t spare = count_spare(limit, LEAST);
    return spare == LEAST ||
           mv2_fail(error,
                    "only %u of this process's %u file descriptors are free; raise ulimit -n",
                    (unsigned)spare, (unsigned)limit);
}
