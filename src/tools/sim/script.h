/* All ranks' plans for one call, unrolled, and with nothing left but what takes time. */
#ifndef MV2_TOOLS_SIM_SCRIPT_H
#define MV2_TOOLS_SIM_SCRIPT_H

#include "prover/array.h"
#include "tools/sim/costs.h"
#include "tools/trial.h"

typedef enum mv2_action {
    MV2_ACTION_SEND,
    MV2_ACTION_SHARE, /* a send of bytes that are already in shared memory */
    MV2_ACTION_LEND,  /* the same, from a slot that is in use until the reader has them */
    MV2_ACTION_PUT,
    MV2_ACTION_RECEIVE,
    MV2_ACTION_RECEIVE_REDUCE,
    MV2_ACTION_GRANT,
    MV2_ACTION_COPY,
    MV2_ACTION_REDUCE,
    MV2_ACTION_WAIT,
    MV2_ACTION_MARK,
    MV2_ACTION_AWAIT,
    MV2_ACTION_STOP,
} mv2_action_t;

typedef struct mv2_sim_step {
    uint64_t bytes; /* an await's lag */
    uint32_t peer;  /* an await's lane */
    mv2_action_t action;
} mv2_sim_step_t;

/* One rank's lanes, one behind the other. Each ends with a stop. */
typedef struct mv2_rank_script {
    MV2_ARRAY(mv2_sim_step_t) steps;
    uint32_t lanes;
} mv2_rank_script_t;

typedef struct mv2_script {
    const mv2_topology_t *topology;
    mv2_rank_script_t *by_rank;
    uint64_t digest; /* of all the above */
} mv2_script_t;

/* Release both whatever the result. */
bool mv2_rank_script_write(mv2_rank_script_t *rank_script, mv2_trial_t *trial, mv2_rank_t rank,
                           mv2_error_t *error);
bool mv2_script_write(mv2_script_t *script, mv2_trial_t *trial, mv2_error_t *error);
void mv2_rank_script_release(mv2_rank_script_t *rank_script);
void mv2_script_release(mv2_script_t *script);

static inline bool mv2_action_sends(mv2_action_t action)
{
    return action <= MV2_ACTION_PUT;
}

static inline bool mv2_action_transfers(mv2_action_t action)
{
    return action <= MV2_ACTION_GRANT;
}

/* What the core pays to pass a step. A receive is paid for when its message lands. */
mv2_work_t mv2_sim_step_work(const mv2_sim_step_t *step, bool in_node, const mv2_costs_t *costs);

/* The work of this rank's core alone: no replay takes less. */
double mv2_rank_script_least_time(const mv2_rank_script_t *rank_script,
                                  const mv2_topology_t *topology, mv2_rank_t rank,
                                  const mv2_costs_t *costs);

#endif
