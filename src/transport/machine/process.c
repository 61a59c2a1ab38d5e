#include "transport/machine/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

bool mv2_process_has_ended(int32_t pid)
{
    /* Without this file, ranks in different namespaces pass for one node, and their ids mislead. */
    if (access("/proc/self/ns/pid", F_OK) != 0) {
        return false;
    }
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
