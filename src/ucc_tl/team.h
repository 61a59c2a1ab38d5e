/* A UCC team: a roster, a key for its messages, and the count of its calls. */
#ifndef MV2_UCC_TL_TEAM_H
#define MV2_UCC_TL_TEAM_H

#include "ucc_tl/context.h"

/* Calls are numbered in three series, which lie far apart. */
#define MV2_PERSISTENT_SERIES (MV2_RUN_NUMBERS / 2)
#define MV2_TAGGED_SERIES (MV2_RUN_NUMBERS / 4 * 3)

typedef struct mv2_team {
    struct mv2_abi_base_team super;
    mv2_roster_t *roster; /* NULL if it has processes of other jobs; its calls are declined */
    uint32_t users;       /* UCC, and each of its tasks */
    bool post_ordered;
    bool starts_at_once; /* it has its key, and its calls are not checked */
    uint64_t calls, persistent_calls;
    mv2_joiner_t joiner;
    /* While a key is being agreed out of band. */
    void *oob_request;
    uint64_t *proposed_keys;
} mv2_team_t;

ucc_status_t mv2_team_create(struct mv2_abi_base_context *base,
                             const struct mv2_abi_base_team_params *params,
                             struct mv2_abi_base_team **created);
ucc_status_t mv2_team_test_creation(struct mv2_abi_base_team *base);
ucc_status_t mv2_team_destroy(struct mv2_abi_base_team *base);

/* With the context locked. If UCC has no team around it, its map leads to the context's ranks. */
ucc_status_t mv2_team_find_roster(mv2_team_t *team);

void mv2_team_free(mv2_team_t *team);

/* With the context locked. */
static inline void mv2_team_put(mv2_team_t *team)
{
    if (--team->users == 0) {
        mv2_team_free(team);
    }
}

static inline mv2_context_t *mv2_context_of(const mv2_team_t *team)
{
    return (mv2_context_t *)team->super.context;
}

static inline mv2_call_t mv2_team_call(const mv2_team_t *team, const mv2_request_t *request)
{
    const mv2_group_t group = mv2_team_group(team->roster->topology, team->roster->rank);
    return mv2_call_from(request, &group);
}

#endif
