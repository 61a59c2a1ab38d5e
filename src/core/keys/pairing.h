/* Tells which of this rank's teams is the one that their rank 0 has announced.
 *
 * Among teams with the same members, the order of creation differs between ranks when several are
 * made at once, so ids decide. But a caller may also give one team a different id on each rank.
 * Order decides only once the ranks are seen to hold different ids, and have stayed so a while.
 *
 * That takes a census, which must outlive the teams. Teams whose ids are known to agree stay out of
 * it, and so leave nothing behind. Those with the same id pair in the order of their creation. */
#ifndef MV2_CORE_KEYS_PAIRING_H
#define MV2_CORE_KEYS_PAIRING_H

#include <ucs/datastruct/list.h>

#include "core/mv2.h"

/* All the teams that one rank has ever created with some list of members, and no agreed id. */
typedef struct mv2_census {
    uint64_t created;
    uint64_t id_sum; /* independent of their order */
} mv2_census_t;

typedef struct mv2_announcement {
    uint64_t key; /* what the team's messages are tagged with */
    uint64_t id, created_as;
    mv2_census_t census;
} mv2_announcement_t;

/* A team, for pairing's purposes. */
typedef struct mv2_team_candidate {
    mv2_team_id_t id;
    uint64_t created_as; /* 1 for the first one in the census; 0 if its id is agreed */
    bool used, paired;
    mv2_announcement_t announcement; /* once paired */
    ucs_list_link_t link;
} mv2_team_candidate_t;

typedef struct mv2_ledger {
    mv2_census_t census;
    uint64_t orphaned; /* the place of the last team that was given up before it had paired */
    ucs_list_link_t candidates;   /* those in the census, the newest first */
    ucs_list_link_t agreed;       /* the others until they pair, the oldest first */
    mv2_team_candidate_t *latest; /* the one that MV2_PAIRED was last said of */
} mv2_ledger_t;

void mv2_ledger_init(mv2_ledger_t *ledger);
void mv2_ledger_add(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, mv2_team_id_t id);
void mv2_ledger_remove(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate);

/* Pairs a candidate with an announcement of itself, as rank 0 does. */
void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, uint64_t key);

typedef enum mv2_pairing {
    MV2_PAIRED,
    MV2_NOT_YET,    /* ask again after more teams have been created or used */
    MV2_IDS_DIFFER, /* so it seems, but a team that would explain it may be about to appear */
    MV2_AMBIGUOUS,  /* an earlier pairing by order may have crossed two teams */
} mv2_pairing_t;

/* Only a candidate that is `used` is paired. With `conclude`, so is one for MV2_IDS_DIFFER. */
mv2_pairing_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool conclude);

#endif
