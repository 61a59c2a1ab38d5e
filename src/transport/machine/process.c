#include "transport/machine/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_GENERATIONS = 64 };

bool mv2_process_has_ended(int32_t pid)
{
#ifdef SYS_pidfd_open
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (process.fd >= 0) {
        const bool ended = poll(&process, 1, 0) > 0 && (process.revents & POLLIN);
        close(process.fd);
        return ended;
    }
#endif
    return kill(pid, 0) != 0 && errno == ESRCH;
}

/* A process may have entered a pid namespace, and kept the /proc of another. */
static bool proc_is_ours(void)
{
    char pid[16] = "";
    return readlink("/proc/self", pid, sizeof pid - 1) > 0 && strtol(pid, NULL, 10) == getpid();
}

/* The line reads "PID (NAME) STATE PARENT ...", and the name may have any characters. */
static int32_t parent_of(int32_t pid)
{
    char path[32];
    char line[128] = "";

    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return 0;
    }
    const char *rest = fread(line, 1, sizeof line - 1, file) > 0 ? strrchr(line, ')') : NULL;
    fclose(file);
    return rest != NULL && strlen(rest) > 4 ? (int32_t)strtol(rest + 4, NULL, 10) : 0;
}

static size_t list_lineage(int32_t pid, int32_t lineage[MAX_GENERATIONS])
{
    size_t count = 0;
    for (; pid > 0 && count < MAX_GENERATIONS; pid = parent_of(pid)) {
        lineage[count++] = pid;
    }
    return count;
}

int32_t mv2_common_ancestor(int32_t one, int32_t other)
{
    int32_t ones[MAX_GENERATIONS];
    int32_t others[MAX_GENERATIONS];
    const size_t one_count = proc_is_ours() ? list_lineage(one, ones) : 0;
    const size_t other_count = list_lineage(other, others);

    for (size_t near = 0; near < one_count; near++) {
        for (size_t index = 0; index < other_count; index++) {
            if (ones[near] == others[index]) {
                return ones[near];
            }
        }
    }
    return 0;
}
