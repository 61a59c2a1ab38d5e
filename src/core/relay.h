/* A front end's own message, on its way down a tree over a team's members. */
#ifndef MV2_CORE_RELAY_H
#define MV2_CORE_RELAY_H

#include "core/team.h"

struct mv2_relay {
    mv2_context_t *context;
    mv2_member_list_t *members; /* it may outlive its team */
    mv2_plan_t *plan;
    mv2_run_t run;
};

#endif
