/* Gives a team its key, at its first use: rank 0 announces it down a tree, over mv2's own
 * transports. So creating a team waits for no peer, and an unused one costs no message. The caller
 * does any locking. */
#ifndef MV2_UCC_TL_TEAM_KEY_H
#define MV2_UCC_TL_TEAM_KEY_H

#include "core/mv2.h"
#include "ucc_tl/pairing.h"

enum { MV2_KEY_CHANNEL_BUCKETS = 1024 };

/* One channel for each list of members. Starts out zeroed. */
typedef struct mv2_key_channels {
    struct mv2_key_channel *buckets[MV2_KEY_CHANNEL_BUCKETS];
} mv2_key_channels_t;

/* One for each team. Starts out zeroed. */
typedef struct mv2_team_key {
    mv2_team_t *team;
    struct mv2_key_channel *channel;
    mv2_team_candidate_t candidate;
    mv2_relay_t *outgoing;
    _Atomic bool is_set; /* may be read without the lock */
} mv2_team_key_t;

/* False if memory is short. */
bool mv2_team_key_init(mv2_team_key_t *key, mv2_key_channels_t *channels, mv2_team_t *team,
                       mv2_team_id_t id);

/* Takes a team that has a call to run as far as it can towards `is_set`. */
void mv2_team_key_seek(mv2_team_key_t *key, mv2_context_t *context, mv2_rank_t rank);

/* Shows the watchdog what a task of the team waits for meanwhile. */
void mv2_team_key_watch(const mv2_team_key_t *key, mv2_task_t *task);

/* For a team whose key has been agreed some other way. */
void mv2_team_key_settle(mv2_team_key_t *key, uint64_t value);

void mv2_team_key_release(mv2_team_key_t *key, mv2_key_channels_t *channels);
void mv2_key_channels_release(mv2_key_channels_t *channels);

#endif
