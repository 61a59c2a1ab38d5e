#include "core/bootstrap/copying.h"

#include <errno.h>
#include <string.h>

#include "transport/machine/process.h"
#include "transport/shm/cross_memory.h"

static mv2_host_t host_at(const mv2_meeting_t *meeting, uint32_t place)
{
    return mv2_meeting_address(meeting, meeting->neighbours[place]).host;
}

static bool shares_container(const mv2_meeting_t *meeting, uint32_t place)
{
    return host_at(meeting, place).container == meeting->context->address.host.container;
}

/* The next rank of this container, going round the node's places by `step`. It may be this one. */
static uint32_t go_round(const mv2_meeting_t *meeting, uint32_t step)
{
    uint32_t place = meeting->own_place;
    do {
        place = (place + step) % meeting->neighbour_count;
    } while (!shares_container(meeting, place));
    return place;
}

/* Linux does not tell a process whom it admits, and a new permission replaces the old. So that a
 * wider one stays, a rank asks only when another has found it closed. */
void mv2_copying_try_next(mv2_meeting_t *meeting)
{
    const mv2_context_t *context = meeting->context;
    const mv2_host_t next = host_at(meeting, go_round(meeting, 1));

    /* A rank that may not even read itself has learnt nothing about the other. */
    meeting->own.next_is_closed = context->use_shm && context->use_cma &&
                                  !mv2_cross_reaches(&next) && errno == EPERM &&
                                  mv2_cross_reaches(&context->address.host);
}

static int32_t ancestor_of_container(const mv2_meeting_t *meeting)
{
    int32_t ancestor = meeting->context->address.host.pid;
    for (uint32_t place = 0; place < meeting->neighbour_count; place++) {
        if (shares_container(meeting, place)) {
            ancestor = mv2_common_ancestor(ancestor, host_at(meeting, place).pid);
        }
    }
    return ancestor;
}

bool mv2_copying_ask(mv2_meeting_t *meeting)
{
    const uint32_t previous = meeting->neighbours[go_round(meeting, meeting->neighbour_count - 1)];
    bool any = false;

    if (meeting->context->use_cma && meeting->findings[previous].next_is_closed) {
        const int32_t ancestor = ancestor_of_container(meeting);
        meeting->admitted = mv2_cross_admit(ancestor) ? ancestor : 0;
    }
    for (uint32_t rank = 0; rank < meeting->size; rank++) {
        any |= meeting->findings[rank].next_is_closed;
    }
    return any;
}

void mv2_copying_try_all(mv2_meeting_t *meeting)
{
    mv2_finding_t *own = &meeting->own;

    own->copies = own->has_arena && meeting->context->use_cma;
    for (uint32_t place = 0; place < meeting->neighbour_count && own->copies; place++) {
        const uint32_t rank = meeting->neighbours[place];
        const mv2_address_t address = mv2_meeting_address(meeting, rank);
        if (rank != meeting->rank && address.uses_cma && shares_container(meeting, place) &&
            !mv2_cross_reaches(&address.host)) {
            mv2_error_t cause = {0};
            mv2_fail(&cause, "cannot copy from the memory of rank %u (%s)", rank, strerror(errno));
            mv2_meeting_limit(meeting, cause.text,
                              "long messages are copied twice instead, as with UCC_TL_MV2_CMA=n");
            own->copies = false;
        }
    }
}
