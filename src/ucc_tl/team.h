/* A UCC team: the core's, and the way to its key. */
#ifndef MV2_UCC_TL_TEAM_H
#define MV2_UCC_TL_TEAM_H

#include "ucc_tl/context.h"

typedef struct mv2_tl_team {
    struct mv2_abi_base_team super;
    mv2_team_t *core; /* NULL if it has processes of other jobs; its calls are declined */
    uint32_t users;   /* UCC, and each of its tasks */
    /* While a key is being agreed out of band. */
    void *oob_request;
    uint64_t *proposed_keys;
} mv2_tl_team_t;

ucc_status_t mv2_tl_team_create(struct mv2_abi_base_context *base,
                                const struct mv2_abi_base_team_params *params,
                                struct mv2_abi_base_team **created);
ucc_status_t mv2_tl_team_test_creation(struct mv2_abi_base_team *base);
ucc_status_t mv2_tl_team_destroy(struct mv2_abi_base_team *base);

/* Gives it its `core`. If UCC has no team around it, its map leads to the context's ranks. */
ucc_status_t mv2_tl_team_find_members(mv2_tl_team_t *team);

/* Drops one user. */
void mv2_tl_team_put(mv2_tl_team_t *team);

static inline mv2_tl_context_t *mv2_context_of(const mv2_tl_team_t *team)
{
    return (mv2_tl_context_t *)team->super.context;
}

#endif
