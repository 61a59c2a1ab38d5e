/* Gives a team its key, at its first use: rank 0 announces it down a tree, over mv2's own
 * transports. So creating a team waits for no peer, and an unused one costs no message. */
#ifndef MV2_UCC_TL_JOIN_H
#define MV2_UCC_TL_JOIN_H

#include "engine/run.h"
#include "ucc_tl/pairing.h"

typedef struct mv2_relay mv2_relay_t;

/* One for each list of members. Its owner zeroes it, and fills in the first part. */
typedef struct mv2_join {
    mv2_engine_t *engine;
    const mv2_topology_t *topology;
    mv2_peer_t *const *peers;
    mv2_rank_t rank;
    uint64_t tag;      /* alike on all members */
    uint64_t key_seed; /* unlike that of any other join, past or present */
    mv2_ledger_t ledger;

    uint64_t keys_made;
    mv2_plan_t *listening, *passing_on;
    mv2_relay_t *incoming;
    mv2_relay_t *unpaired; /* announcements that have come, the oldest first */
    bool ids_differ;       /* as has been concluded before */
} mv2_join_t;

/* One for each team. Starts out zeroed. */
typedef struct mv2_joiner {
    mv2_team_candidate_t candidate;
    mv2_relay_t *outgoing;
    uint64_t key;
    bool joined;
} mv2_joiner_t;

/* Takes a team that has a call to run towards `joined`. True if anything moved. */
bool mv2_join_progress(mv2_join_t *join, mv2_joiner_t *joiner);

/* One that no other team of the job has had. */
uint64_t mv2_join_new_key(mv2_join_t *join);

/* The run in which a team that has not joined waits, or NULL. */
const mv2_run_t *mv2_join_run(const mv2_join_t *join, const mv2_joiner_t *joiner);

/* For a team whose key has been agreed some other way. */
void mv2_joiner_settle(mv2_join_t *join, mv2_joiner_t *joiner, uint64_t key);

void mv2_joiner_release(mv2_join_t *join, mv2_joiner_t *joiner);

/* Whether announcements for teams yet to come could be lost by releasing it now. */
static inline bool mv2_join_is_busy(const mv2_join_t *join)
{
    return join->incoming != NULL || join->unpaired != NULL;
}

void mv2_join_release(mv2_join_t *join);

#endif
