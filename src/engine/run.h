/* One execution of a plan. Nothing here waits. */
#ifndef MV2_ENGINE_RUN_H
#define MV2_ENGINE_RUN_H

#include "engine/reduction.h"
#include "plan/cursor.h"

typedef struct mv2_lane {
    uint32_t pending;          /* transfers that have not ended */
    const mv2_step_t *blocked; /* the step at which it stands, if that could not be passed */
    mv2_flight_t *flights;     /* started since the last wait */
    mv2_cursor_t cursor;
    uint64_t marks, awaits[MV2_MAX_LANES];
} mv2_lane_t;

/* Its owner zeroes it, fills in the first part, and may start it again once it has ended. */
typedef struct mv2_run {
    mv2_engine_t *engine;
    const mv2_plan_t *plan;
    mv2_peer_t *const *peers; /* by team rank */
    char *buffers[MV2_BUFFER_COUNT];
    /* Alike on all ranks. Runs in flight at once are at least MV2_MAX_LANES apart. */
    uint64_t tag;
    bool guarded; /* it may be abandoned */
    mv2_reduction_t reduction;

    uint32_t running;        /* one bit for each lane that has not ended */
    char *displaced_scratch; /* its own, while it has the window instead */
    mv2_lane_t lanes[MV2_MAX_LANES];
} mv2_run_t;

/* Goes as far as it can without polling. */
void mv2_run_start(mv2_run_t *run);

/* Polls the transports once, and goes on as far as it can. True if anything moved. */
bool mv2_run_progress(mv2_run_t *run);

/* A run never ends if its engine has failed. */
static inline bool mv2_run_ended(const mv2_run_t *run)
{
    return run->running == 0;
}

/* Gives up a run that has not ended. What it has sent cannot be taken back, and a transfer that
 * UCX has begun goes on using its buffer. */
void mv2_run_abandon(mv2_run_t *run);

#endif
