#include "transport/ucx/errno_guard.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <ucm/api/ucm.h>

/* No system call lies between these events' handlers, so errno is to come out as it went in. */
enum { EVENTS = UCM_EVENT_VM_MAPPED | UCM_EVENT_VM_UNMAPPED };

/* errno waits in a part of the event that these two leave unused. A thread-local variable would not
 * do: events nest, and its first use may call malloc, which may be what raised the event. */
_Static_assert(offsetof(ucm_event_t, mmap.fd) >= sizeof(((ucm_event_t *)NULL)->vm_mapped) &&
                   offsetof(ucm_event_t, mmap.fd) >= sizeof(((ucm_event_t *)NULL)->vm_unmapped),
               "the saved errno overlaps the event's range");

static void save_errno(ucm_event_type_t type, ucm_event_t *event, void *owner)
{
    (void)type, (void)owner;
    event->mmap.fd = errno;
}

static void restore_errno(ucm_event_type_t type, ucm_event_t *event, void *owner)
{
    (void)type, (void)owner;
    errno = event->mmap.fd;
}

/* Handlers run by rising priority. The one that restores is never there without the other. */
ucs_status_t mv2_errno_guard_add(void *owner)
{
    const int events = EVENTS | UCM_EVENT_FLAG_NO_INSTALL;
    ucs_status_t status = ucm_set_event_handler(events, INT_MIN, save_errno, owner);
    if (status == UCS_OK) {
        status = ucm_set_event_handler(events, INT_MAX, restore_errno, owner);
    }
    /* Under UCX_MEM_EVENTS=n there are no handlers to guard against. */
    return status == UCS_ERR_UNSUPPORTED ? UCS_OK : status;
}

void mv2_errno_guard_remove(void *owner)
{
    ucm_unset_event_handler(EVENTS, restore_errno, owner);
    ucm_unset_event_handler(EVENTS, save_errno, owner);
}
