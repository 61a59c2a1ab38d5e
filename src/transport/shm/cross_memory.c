#include "transport/shm/cross_memory.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/uio.h>

static struct iovec bytes_at(uint64_t address, uint64_t length)
{
    return (struct iovec){(void *)(uintptr_t)address, length};
}

bool mv2_cross_read(int32_t pid, void *target, uint64_t address, uint64_t length)
{
    const struct iovec here = {target, length};
    const struct iovec there = bytes_at(address, length);
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)length;
}

bool mv2_cross_write(int32_t pid, uint64_t address, const void *source, uint64_t length)
{
    const struct iovec here = {(void *)source, length};
    const struct iovec there = bytes_at(address, length);
    return process_vm_writev(pid, &here, 1, &there, 1, 0) == (ssize_t)length;
}

bool mv2_cross_reaches(const mv2_host_t *peer)
{
    uint64_t nonce = 0;
    errno = ESRCH; /* If the copy succeeds, but from some other process. */
    return mv2_cross_read(peer->pid, &nonce, peer->nonce_address, sizeof nonce) &&
           nonce == peer->nonce;
}

bool mv2_cross_admit(int32_t ancestor)
{
    /* A process that is not dumpable stays closed anyway. */
    return ancestor > 1 && prctl(PR_GET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) == 1 &&
           prctl(PR_SET_PTRACER, (unsigned long)ancestor, 0UL, 0UL, 0UL) == 0;
}
