#include "transport/ucx/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

#include "base/numbers.h"

enum {
    LEAST = 12,   /* for a worker on one device, and its first few connections */
    PER_PEER = 2, /* each may connect to the other */
};

static uint64_t soft_limit(void)
{
    struct rlimit files = {INT_MAX, INT_MAX};
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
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

bool mv2_has_descriptors_for(uint32_t peers, mv2_error_t *error)
{
    const uint64_t wanted = LEAST + PER_PEER * (uint64_t)peers;
    const uint64_t limit = soft_limit();
    const uint64_t spare = count_spare(limit, wanted);
    return spare == wanted ||
           mv2_fail(error,
                    "only %u of this process's %u file descriptors are free, and UCX may need %u; "
                    "raise ulimit -n",
                    (unsigned)spare, (unsigned)limit, (unsigned)wanted);
}

bool mv2_has_spare_descriptors(mv2_error_t *error)
{
    return mv2_has_descriptors_for(0, error);
}
