/* What teams with the same members, in the same order, have in common. So a duplicate of a
 * communicator costs next to nothing, and finds its plans built. */
#ifndef MV2_UCC_TL_ROSTER_H
#define MV2_UCC_TL_ROSTER_H

#include "ucc_tl/join.h"
#include "ucc_tl/members.h"
#include "ucc_tl/plan_cache.h"

enum { MV2_ROSTER_BUCKETS = 1024 };

typedef struct mv2_roster {
    mv2_rank_t rank, size;
    mv2_peer_t **peers;
    mv2_extent_t *extents; /* room to read both sides of a v-collective into */
    mv2_plan_shelf_t plans;
    mv2_plan_t *check_plan; /* see check.h; NULL until a call is checked */
    mv2_join_t join;
    mv2_topology_t *topology;
    uint32_t teams;
    struct mv2_rosters *owner;
    struct mv2_roster_record *record;
} mv2_roster_t;

/* One for each context. Its owner zeroes it, and fills in the first part. */
typedef struct mv2_rosters {
    mv2_engine_t *engine;
    mv2_plan_cache_t *cache;

    uint64_t made;
    struct mv2_roster_record *buckets[MV2_ROSTER_BUCKETS];
} mv2_rosters_t;

/* The roster for one more team. NULL if memory is short. */
mv2_roster_t *mv2_roster_get(mv2_rosters_t *rosters, mv2_member_t *const *members, mv2_rank_t size,
                             mv2_rank_t rank);
void mv2_roster_put(mv2_roster_t *roster);

void mv2_rosters_release(mv2_rosters_t *rosters);

#endif
