/* Tells which of this rank's teams is the one that their rank 0 has announced.
 *
 * Among teams with the same members, a team is named by its id and by how many have had that id
 * before it. Nothing else pairs two teams, so the order in which things happen never does.
 *
 * A caller may break that rule, and give one team different ids. Unless threads create the teams,
 * a name in another place of the order of creation is therefore believed only if both ranks had
 * created the same ids by then. The counts for all this must outlive the teams. Teams whose ids are
 * known to agree stay out of them, and so leave nothing behind. */
#ifndef MV2_CORE_KEYS_PAIRING_H
#define MV2_CORE_KEYS_PAIRING_H

#include <ucs/datastruct/list.h>

#include "core/mv2.h"

/* All the teams that one rank has created with some list of members, and no agreed id. */
typedef struct mv2_census {
    uint64_t created;
    uint64_t id_sum; /* independent of their order */
} mv2_census_t;

typedef struct mv2_announcement {
    uint64_t key; /* what the team's messages are tagged with */
    uint64_t id, namesakes, place;
    mv2_census_t census; /* at the team's first use */
} mv2_announcement_t;

/* A team, for pairing's purposes. */
typedef struct mv2_team_candidate {
    mv2_team_id_t id;
    uint64_t namesakes;  /* the earlier teams with its id */
    mv2_census_t census; /* up to itself, so `created` is its place; zero if its id is agreed */
    bool used, paired;
    mv2_announcement_t announcement; /* once paired */
    ucs_list_link_t link;
} mv2_team_candidate_t;

typedef struct mv2_id_count {
    uint64_t id, teams;
} mv2_id_count_t;

typedef struct mv2_ledger {
    mv2_census_t census;
    uint64_t alike; /* so many of the first teams are known to have rank 0's ids, in some order */
    mv2_id_count_t *ids;
    size_t id_count;
    ucs_list_link_t candidates;   /* those in the census, the newest first */
    ucs_list_link_t agreed;       /* the others until they pair, the oldest first */
    mv2_team_candidate_t *latest; /* the one that MV2_PAIRED was last said of */
} mv2_ledger_t;

void mv2_ledger_init(mv2_ledger_t *ledger);
void mv2_ledger_release(mv2_ledger_t *ledger);

/* False if memory is short. */
bool mv2_ledger_add(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, mv2_team_id_t id);
void mv2_ledger_remove(mv2_team_candidate_t *candidate);

/* Pairs a candidate with an announcement of itself, as rank 0 does. */
void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, uint64_t key);

/* Whether this rank has yet to create the announced team, if it ever does. */
bool mv2_ledger_lacks(const mv2_ledger_t *ledger, const mv2_announcement_t *announcement);

typedef enum mv2_pairing {
    MV2_PAIRED,
    MV2_NOT_YET,   /* ask again after more teams have been created or used */
    MV2_GONE,      /* its team has been destroyed here, as after a timeout */
    MV2_AMBIGUOUS, /* the ranks differ in their ids, or in their order of creation */
} mv2_pairing_t;

/* Only a candidate that is `used` is paired. With `threaded`, nothing is ambiguous. */
mv2_pairing_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool threaded);

#endif
