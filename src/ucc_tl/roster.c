#include "ucc_tl/roster.h"

#include <stdlib.h>

#include "base/hash.h"

/* Outlives its roster if it has a census: ranks free their teams at different times, yet must count
 * them alike. */
typedef struct mv2_roster_record {
    uint64_t digest;
    mv2_roster_t *roster;
    struct mv2_roster_record *next;
    mv2_census_t census;
} record_t;

/* What points to the record, or would. */
static record_t **place_of(mv2_rosters_t *rosters, uint64_t digest)
{
    record_t **place = &rosters->buckets[digest % MV2_ROSTER_BUCKETS];
    while (*place != NULL && (*place)->digest != digest) {
        place = &(*place)->next;
    }
    return place;
}

static record_t *find_record(mv2_rosters_t *rosters, uint64_t digest)
{
    record_t **place = place_of(rosters, digest);
    if (*place == NULL && (*place = malloc(sizeof **place)) != NULL) {
        **place = (record_t){.digest = digest};
    }
    return *place;
}

static void forget_if_idle(mv2_rosters_t *rosters, record_t *record)
{
    if (record->roster == NULL && record->census.created == 0) {
        *place_of(rosters, record->digest) = record->next;
        free(record);
    }
}

static mv2_topology_t *divide_into_domains(mv2_topology_t *topology, mv2_member_t *const *members,
                                           mv2_rank_t size)
{
    uint32_t *labels = calloc(size, sizeof *labels);
    for (mv2_rank_t rank = 0; labels != NULL && rank < size; rank++) {
        labels[rank] = members[rank]->domain;
    }
    topology = mv2_topology_divide(topology, labels);
    free(labels);
    return topology;
}

static mv2_topology_t *topology_of(mv2_member_t *const *members, mv2_rank_t size)
{
    uint64_t *labels = size > 0 ? calloc(size, sizeof *labels) : NULL;
    if (labels == NULL) {
        return NULL;
    }
    for (mv2_rank_t rank = 0; rank < size; rank++) {
        labels[rank] = members[rank]->node;
    }
    mv2_topology_t *topology = mv2_topology_from_labels(labels, size);
    free(labels);
    topology = divide_into_domains(topology, members, size);
    for (mv2_rank_t rank = 0; topology != NULL && rank < size; rank++) {
        topology->lacks_puts |= topology->nodes > 1 && members[rank]->lacks_puts;
        topology->crowded |= members[rank]->crowded;
    }
    return topology;
}

static mv2_roster_t *create(mv2_rosters_t *rosters, record_t *record, mv2_member_t *const *members,
                            mv2_rank_t size, mv2_rank_t rank)
{
    const size_t per_rank = 2 * sizeof(mv2_extent_t) + sizeof(mv2_peer_t *);
    mv2_roster_t *roster = calloc(1, sizeof *roster + size * per_rank);
    if (roster == NULL || (roster->topology = topology_of(members, size)) == NULL) {
        free(roster);
        return NULL;
    }
    roster->rank = rank;
    roster->size = size;
    roster->owner = rosters;
    roster->record = record;
    roster->extents = (mv2_extent_t *)(roster + 1);
    roster->peers = (mv2_peer_t **)(roster->extents + 2 * (size_t)size);
    for (mv2_rank_t member = 0; member < size; member++) {
        roster->peers[member] = &members[member]->peer;
    }
    mv2_plan_shelf_init(&roster->plans, rosters->cache, roster->topology, rank);
    roster->join = (mv2_join_t){.engine = rosters->engine,
                                .topology = roster->topology,
                                .peers = roster->peers,
                                .rank = rank,
                                .tag = record->digest,
                                .key_seed = mv2_hash(rosters->engine->nonce, rosters->made++)};
    mv2_ledger_init(&roster->join.ledger, record->census);
    return roster;
}

static void destroy(mv2_roster_t *roster)
{
    roster->record->roster = NULL;
    roster->record->census = roster->join.ledger.census;
    mv2_join_release(&roster->join);
    mv2_plan_shelf_clear(&roster->plans);
    free(roster->check_plan);
    free(roster->topology);
    free(roster);
}

mv2_roster_t *mv2_roster_get(mv2_rosters_t *rosters, mv2_member_t *const *members, mv2_rank_t size,
                             mv2_rank_t rank)
{
    uint64_t digest = size;
    for (mv2_rank_t member = 0; member < size; member++) {
        digest = mv2_hash(digest, members[member]->peer.nonce);
    }
    record_t *record = find_record(rosters, digest);
    if (record == NULL) {
        return NULL;
    }
    if (record->roster == NULL) {
        record->roster = create(rosters, record, members, size, rank);
    }
    mv2_roster_t *roster = record->roster;
    if (roster != NULL) {
        roster->teams++;
    }
    forget_if_idle(rosters, record);
    return roster;
}

void mv2_roster_put(mv2_roster_t *roster)
{
    if (--roster->teams == 0 && !mv2_join_is_busy(&roster->join)) {
        mv2_rosters_t *rosters = roster->owner;
        record_t *record = roster->record;
        destroy(roster);
        forget_if_idle(rosters, record);
    }
}

void mv2_rosters_release(mv2_rosters_t *rosters)
{
    for (size_t index = 0; index < MV2_ROSTER_BUCKETS; index++) {
        while (rosters->buckets[index] != NULL) {
            record_t *record = rosters->buckets[index];
            rosters->buckets[index] = record->next;
            if (record->roster != NULL) {
                destroy(record->roster);
            }
            free(record);
        }
    }
}
