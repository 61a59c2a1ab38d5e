/* Items by their tags, and in their order of entry where tags are equal. A null pointer is an empty
 * index, and an index that becomes empty is freed. */
#ifndef MV2_TRANSPORT_SHM_TAG_INDEX_H
#define MV2_TRANSPORT_SHM_TAG_INDEX_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct mv2_tag_entry {
    struct mv2_tag_entry *next;
    uint64_t tag;
    void *item;
} mv2_tag_entry_t;

typedef struct mv2_tag_bucket {
    mv2_tag_entry_t *first, *last;
} mv2_tag_bucket_t;

typedef struct mv2_tag_index {
    uint64_t count;
    unsigned bits; /* of a bucket's number */
    mv2_tag_bucket_t buckets[];
} mv2_tag_index_t;

static inline uint64_t mv2_index_buckets(const mv2_tag_index_t *index)
{
    return index != NULL ? UINT64_C(1) << index->bits : 0;
}

static inline mv2_tag_bucket_t *mv2_index_bucket_of(mv2_tag_index_t *index, uint64_t tag)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = tag * golden;
    return &index->buckets[(mixed ^ mixed >> 32) * golden >> (64 - index->bits)];
}

static inline void mv2_index_enter(mv2_tag_index_t *index, mv2_tag_entry_t *entry)
{
    mv2_tag_bucket_t *bucket = mv2_index_bucket_of(index, entry->tag);
    entry->next = NULL;
    *(bucket->first != NULL ? &bucket->last->next : &bucket->first) = entry;
    bucket->last = entry;
    index->count++;
}

/* NULL if memory is short, and then the old one stays. */
static inline mv2_tag_index_t *mv2_index_grow(mv2_tag_index_t *old)
{
    const unsigned bits = old != NULL ? old->bits + 1 : 6;
    mv2_tag_index_t *index = calloc(1, sizeof *index + (sizeof *index->buckets << bits));
    if (index == NULL) {
        return NULL;
    }
    index->bits = bits;
    for (uint64_t bucket = 0; bucket < mv2_index_buckets(old); bucket++) {
        mv2_tag_entry_t *next;
        for (mv2_tag_entry_t *entry = old->buckets[bucket].first; entry != NULL; entry = next) {
            next = entry->next;
            mv2_index_enter(index, entry);
        }
    }
    free(old);
    return index;
}

/* False if memory is short. */
static inline bool mv2_index_add(mv2_tag_index_t **index, uint64_t tag, void *item)
{
    const bool is_full = *index == NULL || (*index)->count == mv2_index_buckets(*index);
    mv2_tag_entry_t *entry = malloc(sizeof *entry);
    mv2_tag_index_t *roomy = entry != NULL && is_full ? mv2_index_grow(*index) : *index;
    if (entry == NULL || roomy == NULL) {
        free(entry);
        return false;
    }
    *entry = (mv2_tag_entry_t){.tag = tag, .item = item};
    mv2_index_enter(roomy, entry);
    *index = roomy;
    return true;
}

/* The oldest with this tag, or NULL. */
static inline void *mv2_index_find(mv2_tag_index_t *index, uint64_t tag)
{
    const mv2_tag_entry_t *entry = index != NULL ? mv2_index_bucket_of(index, tag)->first : NULL;
    while (entry != NULL && entry->tag != tag) {
        entry = entry->next;
    }
    return entry != NULL ? entry->item : NULL;
}

/* Does nothing if the item is not there. */
static inline void mv2_index_remove(mv2_tag_index_t **index, uint64_t tag, const void *item)
{
    if (*index == NULL) {
        return;
    }
    mv2_tag_bucket_t *bucket = mv2_index_bucket_of(*index, tag);
    mv2_tag_entry_t *before = NULL;
    mv2_tag_entry_t *entry = bucket->first;
    while (entry != NULL && entry->item != item) {
        before = entry;
        entry = entry->next;
    }
    if (entry == NULL) {
        return;
    }
    *(before != NULL ? &before->next : &bucket->first) = entry->next;
    bucket->last = entry == bucket->last ? before : bucket->last;
    free(entry);
    if (--(*index)->count == 0) {
        free(*index);
        *index = NULL;
    }
}

/* The tags that, under a mask, are among `count` from `first` on. */
typedef struct mv2_tag_filter {
    uint64_t mask, first, count;
} mv2_tag_filter_t;

static inline bool mv2_tag_passes(mv2_tag_filter_t filter, uint64_t tag)
{
    return (tag & filter.mask) - filter.first < filter.count;
}

/* Any such item, or NULL. `*bucket` is 0 at first, and keeps how far the search has got. */
static inline void *mv2_index_search(const mv2_tag_index_t *index, mv2_tag_filter_t filter,
                                     uint64_t *bucket)
{
    for (; *bucket < mv2_index_buckets(index); ++*bucket) {
        for (const mv2_tag_entry_t *entry = index->buckets[*bucket].first; entry != NULL;
             entry = entry->next) {
            if (mv2_tag_passes(filter, entry->tag)) {
                return entry->item;
            }
        }
    }
    return NULL;
}

/* Leaves the items alone, or hands each to `release`. */
static inline void mv2_index_destroy(mv2_tag_index_t *index, void (*release)(void *item))
{
    for (uint64_t bucket = 0; bucket < mv2_index_buckets(index); bucket++) {
        mv2_tag_entry_t *next;
        for (mv2_tag_entry_t *entry = index->buckets[bucket].first; entry != NULL; entry = next) {
            next = entry->next;
            if (release != NULL) {
                release(entry->item);
            }
            free(entry);
        }
    }
    free(index);
}

#endif
