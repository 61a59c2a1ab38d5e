/* The list in each rank's region of the calls that it has given up. Unlike a message, an entry
 * never waits for room, and needs no reader. Readers come back, so nothing here is ordered. */
#include "base/numbers.h"
#include "transport/shm/link.h"

_Static_assert(sizeof(mv2_given_up_t) <= MV2_GIVEN_UP_BYTES, "the list must fit its place");

static uint64_t count_of(const mv2_given_up_t *list)
{
    return atomic_load_explicit(&list->count, memory_order_relaxed);
}

void mv2_shm_give_up(mv2_shm_t *shm, uint64_t call)
{
    mv2_given_up_t *list = shm->given_up;
    const uint64_t count = count_of(list);
    atomic_store_explicit(&list->calls[count % MV2_CALLS_GIVEN_UP], call, memory_order_relaxed);
    atomic_store_explicit(&list->count, count + 1, memory_order_relaxed);
}

bool mv2_link_has_given_up(const mv2_link_t *link, uint64_t call)
{
    const mv2_given_up_t *list = link->peer_given_up;
    const uint64_t count = mv2_min(count_of(list), MV2_CALLS_GIVEN_UP);
    for (uint64_t index = 0; index < count; index++) {
        if (atomic_load_explicit(&list->calls[index], memory_order_relaxed) == call) {
            return true;
        }
    }
    return false;
}

void mv2_link_clear_leftovers(mv2_link_t *link)
{
    if (count_of(link->shm->given_up) > 0 || count_of(link->peer_given_up) > 0) {
        for (uint32_t cell = 0; cell <= link->cell_mask && mv2_link_read(link); cell++) {
        }
    }
}
