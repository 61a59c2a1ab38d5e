#include "nodes.h"

#include <dlfcn.h>
#include <string.h>

#include "job.h"

static const char *pretended;

void nodes_pretend(const char *layout)
{
    pretended = layout;
}

uint64_t node_of(unsigned rank)
{
    return pretended != NULL ? (uint64_t)pretended[rank] : 0;
}

/* It takes the place of libc's, whose parameters have reserved names. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) FILE *fopen(const char *path, const char *mode)
{
    if (pretended != NULL && strcmp(path, "/proc/sys/kernel/random/boot_id") == 0) {
        return fmemopen((void *)&pretended[job_rank()], 1, "r");
    }
    __typeof__(fopen) *real = dlsym(RTLD_NEXT, "fopen");
    return real(path, mode);
}
