/* One message on its way down a tree from a team's rank 0. Teams with the same members share the
 * tree. The caller holds the context's lock. */
#ifndef MV2_CORE_KEYS_RELAY_H
#define MV2_CORE_KEYS_RELAY_H

#include "core/team.h"

typedef struct mv2_relay {
    mv2_member_list_t *members;
    mv2_plan_t *plan;
    mv2_run_t run;
} mv2_relay_t;

/* Receives it from the rank above this one, or sends it to those below. NULL, with the engine
 * failed, if memory is short. */
mv2_relay_t *mv2_relay_start(mv2_team_t *team, bool sends, void *message, uint64_t bytes);

/* Takes it as far as it goes. True once it has ended. */
bool mv2_relay_test(mv2_relay_t *relay);

/* Takes NULL too. */
void mv2_relay_free(mv2_relay_t *relay);

#endif
