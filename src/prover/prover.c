#include "prover/prover.h"

#include "base/numbers.h"
#include "prover/proof.h"

static bool start_player(mv2_proof_t *proof, mv2_rank_t rank)
{
    mv2_player_t *player = &proof->players[rank];
    const mv2_plan_t *plan = player->plan;
    player->strands = calloc(plan->lane_count, sizeof *player->strands);
    if (player->strands == NULL) {
        return false;
    }
    player->lane_count = player->running = player->hazards.lane_count = plan->lane_count;
    for (uint32_t lane = 0; lane < plan->lane_count; lane++) {
        mv2_strand_t *strand = &player->strands[lane];
        strand->rank = strand->news.heard = strand->arrived.heard = rank;
        strand->now = (mv2_moment_t){.lane = lane, .step = 1};
        mv2_cursor_start(&strand->cursor, plan, lane);
        strand->step = mv2_cursor_next(&strand->cursor);
        mv2_proof_wake(proof, strand);
    }
    proof->cost.scratch_bytes = mv2_max(proof->cost.scratch_bytes, plan->scratch_bytes);
    const mv2_range_t scratch = mv2_range_of(mv2_span(MV2_SCRATCH, 0, plan->scratch_bytes));
    return mv2_meaning_prepare(&proof->meaning, rank, &player->contents, &player->hazards.rights) &&
           mv2_map_set(&player->hazards.rights, scratch, MV2_MAY_WRITE);
}

static void release_player(mv2_player_t *player)
{
    for (uint32_t lane = 0; lane < player->lane_count; lane++) {
        free(player->strands[lane].marks.items);
        free(player->strands[lane].one_sided.items);
    }
    free(player->strands);
    free(player->plan);
    mv2_map_release(&player->contents);
    mv2_hazards_release(&player->hazards);
    *player = (mv2_player_t){0};
}

static bool start_players(mv2_proof_t *proof, const mv2_conjecture_t *conjecture,
                          const mv2_request_t *requests)
{
    mv2_builder_t builder = {0};
    bool started = true;
    for (mv2_rank_t rank = 0; started && rank < proof->topology->size; rank++) {
        const mv2_group_t team = mv2_team_group(proof->topology, rank);
        const mv2_call_t call = mv2_call_from(&requests[rank], &team);
        const char *refusal = NULL;
        conjecture->build(conjecture->context, &builder, rank, &call);
        proof->players[rank].plan = mv2_builder_finish(&builder, &refusal);
        started = proof->players[rank].plan != NULL
                      ? start_player(proof, rank)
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
    proof->players = calloc(ranks, sizeof *proof->players);
    const bool started = requests != NULL && proof->players != NULL &&
                         mv2_meaning_start(&proof->meaning, requests, ranks, proof->error) &&
                         mv2_mailbox_start(&proof->mailbox, ranks) &&
                         start_players(proof, conjecture, requests);
    proof->meaning.terms.canonical = conjecture->canonical;
    free(requests);
    return started;
}

/* Checking each rank as soon as it ends frees its memory for those that still run. */
static bool retire(mv2_proof_t *proof, mv2_rank_t rank)
{
    mv2_player_t *player = &proof->players[rank];
    mv2_news_t news = player->strands[0].news;
    bool holds = true;
    for (uint32_t lane = 1; holds && lane < player->lane_count; lane++) {
        holds = mv2_news_add(&proof->meaning.sets, &news, player->strands[lane].news);
    }
    holds =
        holds && mv2_meaning_check(&proof->meaning, rank, &player->contents, news, &proof->fault);
    release_player(player);
    if (mv2_failed(&proof->fault)) {
        mv2_fail(proof->error, "rank %u, at its end: %s", rank, proof->fault.text);
    }
    return holds;
}

static bool run(mv2_proof_t *proof)
{
    while (proof->first_ready != NULL) {
        mv2_strand_t *strand = proof->first_ready;
        proof->first_ready = strand->next_ready;
        if (!mv2_proof_advance(proof, strand)) {
            return false;
        }
        strand->ready = false;
        if (strand->step == NULL && --proof->players[strand->rank].running == 0 &&
            !retire(proof, strand->rank)) {
            return false;
        }
    }
    return true;
}

static bool is_running(const mv2_proof_t *proof, mv2_rank_t rank, uint32_t lane)
{
    const mv2_player_t *player = &proof->players[rank];
    return lane < player->lane_count && player->strands[lane].step != NULL;
}

static mv2_rank_t peer_of(const mv2_mail_t *post)
{
    return mv2_mail_sends(post) ? post->receiver : post->sender;
}

/* Nothing can move any more. Of all that is stuck, it names the likeliest cause first. */
static bool check_all_ended(mv2_proof_t *proof)
{
    const mv2_mail_t *first = mv2_mailbox_next(&proof->mailbox, NULL);
    for (const mv2_mail_t *post = first; post; post = mv2_mailbox_next(&proof->mailbox, post)) {
        if (!is_running(proof, peer_of(post), post->lane)) {
            mv2_fail(&proof->fault, "unmatched message: rank %u ends without its part in it",
                     peer_of(post));
            return mv2_blame_mail(proof, post);
        }
    }
    if (first != NULL) {
        mv2_fail(&proof->fault, "deadlock: it waits for rank %u, which is stuck too",
                 peer_of(first));
        return mv2_blame_mail(proof, first);
    }
    for (mv2_rank_t rank = 0; rank < proof->topology->size; rank++) {
        for (uint32_t lane = 0; lane < MV2_MAX_LANES; lane++) {
            if (is_running(proof, rank, lane)) {
                mv2_fail(&proof->fault, "deadlock: its mark never comes");
                return mv2_blame_strand(proof, &proof->players[rank].strands[lane]);
            }
        }
    }
    return true;
}

static void release(mv2_proof_t *proof)
{
    for (mv2_rank_t rank = 0; proof->players != NULL && rank < proof->topology->size; rank++) {
        release_player(&proof->players[rank]);
    }
    free(proof->players);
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
