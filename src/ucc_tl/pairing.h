/* Tells which of this rank's teams is the one that their rank 0 has announced.
 *
 * Among teams with the same members, neither of the two things known about a team is reliable.
 * Its id is Open MPI's local index of the communicator, which differs between ranks after
 * MPI_Comm_create_from_group. Its place in the order of creation differs when several are made at
 * once. So ids decide wherever the ranks turn out to hold the same ones, and order elsewhere. */
#ifndef MV2_UCC_TL_PAIRING_H
#define MV2_UCC_TL_PAIRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucs/datastruct/list.h>

/* One rank's teams with some list of members, summed up. */
typedef struct mv2_census {
    uint64_t id_sum; /* over the live ones, in any order */
    uint32_t created, live;
} mv2_census_t;

typedef struct mv2_announcement {
    uint64_t key; /* what the team's messages are tagged with */
    mv2_census_t census;
    uint32_t id, created_as, used_as;
} mv2_announcement_t;

/* A team, for pairing's purposes. */
typedef struct mv2_candidate {
    uint32_t id;
    uint32_t created_as; /* 1 for the first one created */
    uint32_t used_as;    /* 1 for the first one used; 0 while unused */
    bool paired, retired;
    mv2_announcement_t announcement; /* once paired */
    ucs_list_link_t link;
} mv2_candidate_t;

typedef struct mv2_ledger {
    mv2_census_t census;
    uint32_t used;
    ucs_list_link_t candidates; /* the newest first */
} mv2_ledger_t;

/* So many teams with these members have been created, and used, and are gone. */
void mv2_ledger_init(mv2_ledger_t *ledger, uint32_t created, uint32_t used);

/* A candidate's life: created, perhaps used, destroyed by the user, and gone with its last call. */
void mv2_ledger_add(mv2_ledger_t *ledger, mv2_candidate_t *candidate, uint32_t id);
void mv2_ledger_use(mv2_ledger_t *ledger, mv2_candidate_t *candidate);
void mv2_ledger_retire(mv2_ledger_t *ledger, mv2_candidate_t *candidate);
void mv2_ledger_remove(mv2_candidate_t *candidate);

/* Pairs a candidate with an announcement of itself, as rank 0 does. */
void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_candidate_t *candidate, uint64_t key);

typedef enum mv2_verdict {
    MV2_PAIRED,
    MV2_NOT_YET,   /* ask again after more teams have been created or used */
    MV2_BY_ORDER,  /* so it seems, but a team with the announced id may be about to appear */
    MV2_AMBIGUOUS, /* an earlier pairing by order may have crossed two teams */
} mv2_verdict_t;

/* With `trust_order`, what would be MV2_BY_ORDER is paired. */
mv2_verdict_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool trust_order);

#endif
