#include "prover/prover.h"

#include "base/numbers.h"
#include "prover/proof.h"

static bool start_rank(mv2_proof_t *proof, mv2_rank_t rank)
{
    mv2_rank_state_t *rank_state = &proof->rank_states[rank];
    const mv2_plan_t *plan = rank_state->plan;
    rank_state->lane_states = calloc(plan->lane_count, sizeof *rank_state->lane_states);
    if (rank_state->lane_states == NULL) {
        return false;
    }
    rank_state->lane_count = rank_state->running = rank_state->hazards.lane_count =
        plan->lane_count;
    for (uint32_t lane = 0; lane < plan->lane_count; lane++) {
        mv2_lane_state_t *lane_state = &rank_state->lane_states[lane];
        lane_state->rank = lane_state->history.heard = lane_state->arrived.heard = rank;
        lane_state->now = (mv2_moment_t){.lane = lane, .step = 1};
        mv2_cursor_start(&lane_state->cursor, plan, lane);
        lane_state->step = mv2_cursor_next(&lane_state->cursor);
        mv2_proof_wake(proof, lane_state);
    }
    proof->cost.scratch_bytes = mv2_max(proof->cost.scratch_bytes, plan->scratch_bytes);
    const mv2_range_t scratch = mv2_range_of(mv2_span(MV2_SCRATCH, 0, plan->scratch_bytes));
    return mv2_meaning_prepare(&proof->meaning, rank, &rank_state->contents,
                               &rank_state->hazards.rights) &&
           mv2_map_set(&rank_state->hazards.rights, scratch, MV2_MAY_WRITE);
}

static void release_player(mv2_rank_state_t *rank_state)
{
    for (uint32_t lane = 0; lane < rank_state->lane_count; lane++) {
        free(rank_state->lane_states[lane].marks.items);
        free(rank_state->lane_states[lane].one_sided.items);
    }
    free(rank_state->lane_states);
    free(rank_state->plan);
    mv2_map_release(&rank_state->contents);
    mv2_hazards_release(&rank_state->hazards);
    *rank_state = (mv2_rank_state_t){0};
}

static bool start_ranks(mv2_proof_t *proof, const mv2_conjecture_t *conjecture,
                        const mv2_request_t *requests)
{
    mv2_builder_t builder = {0};
    bool started = true;
    for (mv2_rank_t rank = 0; started && rank < proof->topology->size; rank++) {
        const mv2_group_t team = mv2_team_group(proof->topology, rank);
        const mv2_call_t call = mv2_call_from(&requests[rank], &team);
        const char *refusal = NULL;
        conjecture->build(conjecture->context, &builder, rank, &call);
        proof->rank_states[rank].plan = mv2_builder_finish(&builder, &refusal);
        started = proof->rank_states[rank].plan != NULL
                      ? start_rank(proof, rank)
                      : mv2_fail(proof->error, "rank %u has no plan: %s", rank, refusal);
    }
    mv2_builder_release(&builder);
    return started;
}

static bool start(mv2_proof_t *proof, const mv2_conjecture_t *conjecture)
{
    const mv2_rank_t ranks = proof->topology->size;
    mv2_request_t *requests = calloc(ranks, sizeof *requests);
    for (mv2_rank_t rank = 0; requests != NULL && rank < ranks; rank++) {
        conjecture->request(conjecture->context, rank, &requests[rank]);
    }
    proof->rank_states = calloc(ranks, sizeof *proof->rank_states);
    const bool started = requests != NULL && proof->rank_states != NULL &&
                         mv2_meaning_start(&proof->meaning, requests, ranks, proof->error) &&
                         mv2_mailbox_start(&proof->mailbox, ranks) &&
                         start_ranks(proof, conjecture, requests);
    proof->meaning.terms.canonical = conjecture->canonical;
    free(requests);
    return started;
}

/* Checking each rank as soon as it ends frees its memory for those that still run. */
static bool retire(mv2_proof_t *proof, mv2_rank_t rank)
{
    mv2_rank_state_t *rank_state = &proof->rank_states[rank];
    mv2_history_t history = rank_state->lane_states[0].history;
    bool holds = true;
    for (uint32_t lane = 1; holds && lane < rank_state->lane_count; lane++) {
        holds =
            mv2_history_add(&proof->meaning.sets, &history, rank_state->lane_states[lane].history);
    }
    holds = holds &&
            mv2_meaning_check(&proof->meaning, rank, &rank_state->contents, history, &proof->fault);
    release_player(rank_state);
    if (mv2_failed(&proof->fault)) {
        mv2_fail(proof->error, "rank %u, at its end: %s", rank, proof->fault.text);
    }
    return holds;
}

static bool run(mv2_proof_t *proof)
{
    while (proof->first_ready != NULL) {
        mv2_lane_state_t *lane_state = proof->first_ready;
        proof->first_ready = lane_state->next_ready;
        if (!mv2_proof_advance(proof, lane_state)) {
            return false;
        }
        lane_state->ready = false;
        if (lane_state->step == NULL && --proof->rank_states[lane_state->rank].running == 0 &&
            !retire(proof, lane_state->rank)) {
            return false;
        }
    }
    return true;
}

static bool is_running(const mv2_proof_t *proof, mv2_rank_t rank, uint32_t lane)
{
    const mv2_rank_state_t *rank_state = &proof->rank_states[rank];
    return lane < rank_state->lane_count && rank_state->lane_states[lane].step != NULL;
}

static mv2_rank_t peer_of(const mv2_posted_t *transfer)
{
    return mv2_posted_sends(transfer) ? transfer->receiver : transfer->sender;
}

/* Nothing can move any more. Of all that is stuck, it names the likeliest cause first. */
static bool check_all_ended(mv2_proof_t *proof)
{
    const mv2_posted_t *first = mv2_mailbox_next(&proof->mailbox, NULL);
    for (const mv2_posted_t *transfer = first; transfer;
         transfer = mv2_mailbox_next(&proof->mailbox, transfer)) {
        if (!is_running(proof, peer_of(transfer), transfer->lane)) {
            mv2_fail(&proof->fault, "unmatched message: rank %u ends without its part in it",
                     peer_of(transfer));
            return mv2_blame_posted(proof, transfer);
        }
    }
    if (first != NULL) {
        mv2_fail(&proof->fault, "deadlock: it waits for rank %u, which is stuck too",
                 peer_of(first));
        return mv2_blame_posted(proof, first);
    }
    for (mv2_rank_t rank = 0; rank < proof->topology->size; rank++) {
        for (uint32_t lane = 0; lane < MV2_MAX_LANES; lane++) {
            if (is_running(proof, rank, lane)) {
                mv2_fail(&proof->fault, "deadlock: its mark never comes");
                return mv2_blame_lane(proof, &proof->rank_states[rank].lane_states[lane]);
            }
        }
    }
    return true;
}

static void release(mv2_proof_t *proof)
{
    for (mv2_rank_t rank = 0; proof->rank_states != NULL && rank < proof->topology->size; rank++) {
        release_player(&proof->rank_states[rank]);
    }
    free(proof->rank_states);
    free(proof->moved.items);
    free(proof->own.items);
    free(proof->reduced.items);
    mv2_meaning_release(&proof->meaning);
    mv2_mailbox_release(&proof->mailbox);
}

bool mv2_prove_observed(const mv2_conjecture_t *conjecture, const mv2_observer_t *observer,
                        mv2_cost_t *cost, mv2_error_t *error)
{
    mv2_proof_t proof = {.topology = conjecture->topology, .observer = observer, .error = error};
    const bool holds = start(&proof, conjecture) && run(&proof) && check_all_ended(&proof);
    *cost = proof.cost;
    release(&proof);
    return holds || mv2_fail(error, "out of memory");
}

bool mv2_prove(const mv2_conjecture_t *conjecture, mv2_cost_t *cost, mv2_error_t *error)
{
    return mv2_prove_observed(conjecture, NULL, cost, error);
}
