/* Peers that will never answer, and what a rank tells the others when it becomes one.
 *
 * In a node the kernel knows whether a process runs, and its board why it has stopped. Beyond the
 * node UCX's keepalive says only that it is gone. The caller holds the context's lock. */
#ifndef MV2_CORE_DIAGNOSTICS_PEER_FAILURE_H
#define MV2_CORE_DIAGNOSTICS_PEER_FAILURE_H

#include "core/team.h"

typedef enum mv2_fate {
    MV2_PRESENT,  /* as far as is known */
    MV2_FINISHED, /* it has destroyed its context */
    MV2_GONE,     /* it has finished, died or been cut off */
    MV2_DEAD,
} mv2_peer_state_t;

/* Cheap enough to ask often. A peer in another node is found out only once it is connected. */
mv2_peer_state_t mv2_peer_state(mv2_peer_t *peer);

/* Fails the engine, because a call waits for this peer, which is not present. */
void mv2_blame_peer(const mv2_team_t *team, mv2_peer_t *peer);

/* Fails the engine if a rank of the team has failed. */
void mv2_adopt_peer_failure(const mv2_team_t *team);

/* Reports the engine's failure as that of a call, and tells the team. It may end the job. */
mv2_status_t mv2_fail_call(const mv2_team_t *team, const char *collective) __attribute__((cold));

/* As the context is destroyed. */
void mv2_announce_finish(mv2_context_t *context);

#endif
