/* The state of one proof, shared by the scheduler (prover.c) and the steps that it runs (steps.c).
 *
 * One order of events is enough. Messages match in a fixed order and no step races with another,
 * so every order moves the same data, and gets as far. */
#ifndef MV2_PROVER_PROOF_H
#define MV2_PROVER_PROOF_H

#include "plan/cursor.h"
#include "prover/conjecture.h"
#include "prover/hazards.h"
#include "prover/mailbox.h"
#include "prover/meaning.h"

/* What a lane passes on to those that await one of its marks. */
typedef struct mv2_marked_state {
    mv2_clock_t clock;
    mv2_history_t history;
} mv2_marked_state_t;

typedef struct mv2_lane_state {
    mv2_rank_t rank;
    mv2_cursor_t cursor;
    const mv2_step_t *step; /* the one it stands at; NULL once it has stopped */
    mv2_moment_t now;
    uint64_t unfinished;            /* messages */
    mv2_history_t history, arrived; /* the latter counts from the next wait on */
    MV2_ARRAY(mv2_marked_state_t) marks;
    MV2_ARRAY(uint32_t) one_sided; /* since the last wait: twice the peer, plus 1 for a put */
    uint64_t awaits[MV2_MAX_LANES];
    bool ready;
    struct mv2_lane_state *next_ready;
} mv2_lane_state_t;

/* One rank: its plan, the state of each lane, and its memory. */
typedef struct mv2_rank_state {
    mv2_plan_t *plan;
    mv2_lane_state_t *lane_states;
    uint32_t lane_count, running;
    mv2_range_map_t contents;
    mv2_hazards_t hazards;
} mv2_rank_state_t;

typedef struct mv2_proof {
    const mv2_topology_t *topology;
    const mv2_observer_t *observer;
    mv2_rank_state_t *rank_states;
    mv2_lane_state_t *first_ready;
    mv2_meaning_t meaning;
    mv2_mailbox_t mailbox;
    mv2_data_t moved, own, reduced; /* the operands and the result of the step in hand */
    mv2_cost_t cost;
    mv2_error_t fault; /* what is wrong, without where */
    mv2_error_t *error;
} mv2_proof_t;

static inline void mv2_proof_wake(mv2_proof_t *proof, mv2_lane_state_t *lane_state)
{
    if (!lane_state->ready && lane_state->step != NULL) {
        lane_state->ready = true;
        lane_state->next_ready = proof->first_ready;
        proof->first_ready = lane_state;
    }
}

/* Runs a lane until it has to wait, or stops. */
bool mv2_proof_advance(mv2_proof_t *proof, mv2_lane_state_t *lane_state);

/* Makes `fault` the proof's error, with the step that caused it. They return false. */
bool mv2_blame_lane(mv2_proof_t *proof, const mv2_lane_state_t *lane_state);
bool mv2_blame_posted(mv2_proof_t *proof, const mv2_posted_t *transfer);

#endif
