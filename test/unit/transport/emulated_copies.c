/* qemu-user has no cross-memory copy. ci/aarch64.sh links these in its place for the test of shared
 * memory, whose ranks are all in one process and copy one piece at a time. */
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static ssize_t copy(pid_t pid, const struct iovec *target, const struct iovec *source)
{
    if (pid != getpid()) {
        errno = ESRCH;
        return -1;
    }
    memcpy(target->iov_base, source->iov_base, source->iov_len);
    return (ssize_t)source->iov_len;
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *lvec, unsigned long liovcnt,
                         const struct iovec *rvec, unsigned long riovcnt, unsigned long flags)
{
    (void)liovcnt, (void)riovcnt, (void)flags;
    return copy(pid, lvec, rvec);
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *lvec, unsigned long liovcnt,
                          const struct iovec *rvec, unsigned long riovcnt, unsigned long flags)
{
    (void)liovcnt, (void)riovcnt, (void)flags;
    return copy(pid, rvec, lvec);
}
