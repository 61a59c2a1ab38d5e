/* Keeps UCX's memory hooks from changing errno.
 *
 * A registration cache is called from inside munmap, mremap, shmdt, brk, madvise and so free, on
 * any thread, and does not preserve errno: it clears it when it first asks for the page size, and
 * sets it when its wake-up pipe is full. Callers rely on errno there; glibc's sem_open does. */
#ifndef MV2_TRANSPORT_UCX_ERRNO_GUARD_H
#define MV2_TRANSPORT_UCX_ERRNO_GUARD_H

#include <ucs/type/status.h>

/* Covers all of the process's handlers until it is removed, which must be before this code is
 * unloaded. `owner` tells guards apart. It installs no hook of its own. */
ucs_status_t mv2_errno_guard_add(void *owner);

/* Does nothing if `owner` has none. */
void mv2_errno_guard_remove(void *owner);

#endif
