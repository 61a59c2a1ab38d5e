#include "core/diagnostics/check.h"

#include <stdlib.h>

/* What one rank tells another, in either exchange. */
typedef union message {
    mv2_call_signature_t signature;
    bool fits;
} message_t;

_Static_assert(sizeof(message_t) == sizeof(mv2_call_signature_t),
               "messages must pass for an array of signatures");

struct mv2_check {
    const mv2_team_t *team;
    const mv2_request_t *request;
    uint64_t number;
    bool judged;
    mv2_run_t run;
    message_t *out, *in;
};

/* By a fixed algorithm and outside the cache, so the rules, the log and the report see nothing. */
static mv2_plan_t *plan_exchange(const mv2_team_t *team)
{
    const mv2_request_t request = {
        .collective = MV2_ALLTOALL, .block = sizeof(message_t), .element = 1, .commutative = true};
    const mv2_call_t call = mv2_team_call(team, &request);
    const mv2_choice_t choice = {.algorithm = mv2_algorithm_named(MV2_ALLTOALL, "bruck")};
    mv2_builder_t builder = {0};
    const char *error;

    mv2_choice_build(&builder, &choice, team->members->topology, team->members->rank, &call);
    mv2_plan_t *plan = mv2_builder_finish(&builder, &error);
    mv2_builder_release(&builder);
    return plan;
}

mv2_check_t *mv2_check_begin(const mv2_team_t *team, const mv2_request_t *request,
                             mv2_reducer_t reducer, uint64_t number)
{
    mv2_engine_t *engine = &team->context->engine;
    mv2_member_list_t *members = team->members;
    const size_t size = members->size;

    if (members->check_plan == NULL) {
        members->check_plan = plan_exchange(team);
    }
    const mv2_plan_t *plan = members->check_plan;
    mv2_check_t *check =
        plan ? malloc(sizeof *check + 2 * size * sizeof(message_t) + plan->scratch_bytes) : NULL;
    if (check == NULL) {
        mv2_fail(&engine->failure, "out of memory for UCC_TL_MV2_CHECK");
        return NULL;
    }
    message_t *out = (message_t *)(check + 1);
    message_t *in = out + size;
    *check = (mv2_check_t){.team = team,
                           .request = request,
                           .number = number,
                           .run = {.engine = engine,
                                   .plan = plan,
                                   .peers = members->peers,
                                   .buffers = {[MV2_SRC] = (char *)out,
                                               [MV2_DST] = (char *)in,
                                               [MV2_SCRATCH] = (char *)(in + size)},
                                   .tag = mv2_run_tag(team->key, number),
                                   .cancellable = true},
                           .out = out,
                           .in = in};
    mv2_signatures_make(team, request, reducer, &out->signature);
    mv2_run_start(&check->run, false);
    return check;
}

mv2_check_state_t mv2_check_progress(mv2_check_t *check)
{
    const mv2_rank_t size = check->team->members->size;
    if (!mv2_run_ended(&check->run)) {
        return mv2_run_progress(&check->run) ? MV2_CHECK_MOVED : MV2_CHECK_WAITS;
    }
    if (check->judged) {
        bool fits = true;
        for (mv2_rank_t rank = 0; rank < size; rank++) {
            fits &= check->in[rank].fits;
        }
        return fits ? MV2_CHECK_PASSED : MV2_CHECK_FAILED;
    }
    const bool fits =
        mv2_signatures_fit(check->team, check->request, check->number, &check->in->signature);
    for (mv2_rank_t rank = 0; rank < size; rank++) {
        check->out[rank].fits = fits;
    }
    check->judged = true;
    mv2_run_start(&check->run, false);
    return MV2_CHECK_MOVED;
}

const mv2_run_t *mv2_check_run(const mv2_check_t *check)
{
    return &check->run;
}

void mv2_check_end(mv2_check_t **check)
{
    if (*check != NULL) {
        mv2_run_abandon(&(*check)->run);
        free(*check);
        *check = NULL;
    }
}
