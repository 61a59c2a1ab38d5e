/* All ranks' plans for one call, unrolled, and with nothing left but what takes time. */
#ifndef MV2_TOOLS_SIM_SCRIPT_H
#define MV2_TOOLS_SIM_SCRIPT_H

#include "prover/array.h"
#include "tools/sim/costs.h"
#include "tools/trial.h"

typedef enum mv2_act {
    MV2_ACT_SEND,
    MV2_ACT_SHARE, /* a send of bytes that are already in shared memory */
    MV2_ACT_LEND,  /* the same, from a slot that is in use until the reader has them */
    MV2_ACT_PUT,
    MV2_ACT_RECEIVE,
    MV2_ACT_RECEIVE_REDUCE,
    MV2_ACT_GRANT,
    MV2_ACT_COPY,
    MV2_ACT_REDUCE,
    MV2_ACT_WAIT,
    MV2_ACT_MARK,
    MV2_ACT_AWAIT,
    MV2_ACT_STOP,
} mv2_act_t;

typedef struct mv2_cue {
    uint64_t bytes; /* an await's lag */
    uint32_t peer;  /* an await's lane */
    mv2_act_t act;
} mv2_cue_t;

/* One rank's lanes, one behind the other. Each ends with a stop. */
typedef struct mv2_part {
    MV2_ARRAY(mv2_cue_t) cues;
    uint32_t lanes;
} mv2_part_t;

typedef struct mv2_script {
    const mv2_topology_t *topology;
    mv2_part_t *parts; /* by rank */
    uint64_t digest;   /* of all the above */
} mv2_script_t;

/* Release both whatever the result. */
bool mv2_part_write(mv2_part_t *part, mv2_trial_t *trial, mv2_rank_t rank, mv2_error_t *error);
bool mv2_script_write(mv2_script_t *script, mv2_trial_t *trial, mv2_error_t *error);
void mv2_part_release(mv2_part_t *part);
void mv2_script_release(mv2_script_t *script);

static inline bool mv2_act_sends(mv2_act_t act)
{
    return act <= MV2_ACT_PUT;
}

static inline bool mv2_act_transfers(mv2_act_t act)
{
    return act <= MV2_ACT_GRANT;
}

/* What the core pays to pass a cue. A receive is paid for when its message lands. */
mv2_labour_t mv2_cue_labour(const mv2_cue_t *cue, bool in_node, const mv2_costs_t *costs);

/* The work of this rank's core alone: no replay takes less. */
double mv2_part_least_time(const mv2_part_t *part, const mv2_topology_t *topology, mv2_rank_t rank,
                           const mv2_costs_t *costs);

#endif
