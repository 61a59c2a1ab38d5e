/* Gives a team its key, at its first use: rank 0 announces it down a tree, over mv2's own
 * transports. So creating a team waits for no peer, and an unused one costs no message. This is for
 * teams that have had mv2_team_expect_key(). The caller holds the context's lock. */
#ifndef MV2_CORE_KEYS_TEAM_KEY_H
#define MV2_CORE_KEYS_TEAM_KEY_H

#include "core/diagnostics/stall_report.h"
#include "core/team.h"

/* Takes a team that has a call to run as far as it can. True if it then has its key. */
bool mv2_team_key_seek(mv2_team_t *team);

/* Says what a call of the team waits for meanwhile. */
void mv2_team_key_describe(const mv2_team_t *team, mv2_stall_t *stall);

/* This one takes any team. */
void mv2_team_key_release(mv2_team_t *team);

void mv2_key_channels_release(mv2_context_t *context);

#endif
