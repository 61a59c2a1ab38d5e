/* What teams with the same members, in the same order, have in common. So a duplicate of a
 * communicator costs next to nothing, and finds its plans built. */
#ifndef MV2_CORE_MEMBER_LIST_H
#define MV2_CORE_MEMBER_LIST_H

#include "core/members.h"
#include "core/plan_cache.h"

enum { MV2_MEMBER_LIST_BUCKETS = 1024 };

typedef struct mv2_member_list {
    mv2_rank_t rank, size;
    mv2_peer_t **peers;
    mv2_extent_t *extents; /* room to read both sides of a v-collective into */
    mv2_plan_set_t plans;
    mv2_plan_t *check_plan; /* see diagnostics/check.h; NULL until a call is checked */
    mv2_topology_t *topology;
    uint64_t digest; /* alike on all members */
    uint32_t users;
    struct mv2_member_lists *owner;
    struct mv2_member_list *next;
} mv2_member_list_t;

/* One for each context. Its owner zeroes it, and sets the cache. */
typedef struct mv2_member_lists {
    mv2_plan_cache_t *cache;
    mv2_member_list_t *buckets[MV2_MEMBER_LIST_BUCKETS];
} mv2_member_lists_t;

/* The list, with one more user. NULL if memory is short. */
mv2_member_list_t *mv2_member_list_get(mv2_member_lists_t *lists, mv2_member_t *const *members,
                                       mv2_rank_t size, mv2_rank_t rank);
void mv2_member_list_put(mv2_member_list_t *list);

void mv2_member_lists_release(mv2_member_lists_t *lists);

#endif
