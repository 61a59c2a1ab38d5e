#include "ucc_tl/address_storage.h"

#include <string.h>

/* Where a record's list of components lies. */
typedef struct listing {
    size_t count, entries;
} listing_t;

#define LISTING_OF(header) \
    ((listing_t){offsetof(struct header, n_components), offsetof(struct header, components)})

static listing_t find_listing(void)
{
    const unsigned minor = mv2_ucc_minor();
    return minor <= 7   ? LISTING_OF(mv2_abi_context_addr_header_head_until_1_7)
           : minor <= 8 ? LISTING_OF(mv2_abi_context_addr_header_head_until_1_8)
                        : LISTING_OF(mv2_abi_context_addr_header_head);
}

const void *mv2_stored_address(const struct mv2_abi_addr_storage *records, uint32_t index,
                               unsigned long id)
{
    if (index >= records->size) {
        return NULL;
    }
    /* Records are packed without regard to alignment, so everything is copied out. */
    const listing_t listing = find_listing();
    const char *record = (const char *)records->storage + index * records->addr_len;
    const char *entry = record + listing.entries;
    int count;
    memcpy(&count, record + listing.count, sizeof count);

    for (; count > 0; count--) {
        mv2_abi_component_address_t component;
        memcpy(&component, entry, sizeof component);
        entry += sizeof component;
        if (component.id == id) {
            return record + component.offset;
        }
    }
    return NULL;
}
