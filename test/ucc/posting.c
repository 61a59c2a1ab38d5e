/* The ways to start a call and to learn of its end, and how calls find their counterparts. */
#include "base/numbers.h"
#include "harness/drive.h"
#include "harness/suite.h"

enum { BATCH = 48, MAX_COUNT = 30000 };

/* Each rank goes through `count` calls in an order of its own. */
static unsigned in_own_order(const team_t *team, unsigned step, unsigned count)
{
    return ((team->rank % 2 == 0 ? step : count - 1 - step) + team->rank / 2 * 7) % count;
}

static void make_batch(team_t *team, call_t **calls, uint64_t flags)
{
    for (unsigned i = 0; i < BATCH; i++) {
        spec_t spec = any_spec(team, MAX_COUNT);
        spec.collective = 1U << (i % COLLECTIVE_COUNT);
        spec.flags |= flags;
        calls[i] = call_new(team, spec);
    }
}

static void finish_all(const team_t *team, call_t **calls, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        call_finish(calls[in_own_order(team, i, count)]);
    }
}

static void many_in_flight(team_t *team)
{
    static call_t *calls[5000];
    const unsigned count = suite_is_full() ? MV2_COUNT_OF(calls) : 600;

    for (unsigned i = 0; i < count; i++) {
        calls[i] = call_start(call_new(team, any_spec(team, i % 16 == 0 ? MAX_COUNT : 100)));
        if (i == count / 4) {
            exercise(team, 1);
        }
    }
    finish_all(team, calls, count);
}

static void matched_by_init(team_t *team)
{
    call_t *calls[BATCH];

    make_batch(team, calls, 0);
    for (unsigned i = 0; i < BATCH; i++) {
        call_init(calls[i]);
    }
    for (unsigned i = 0; i < BATCH; i++) {
        call_post(calls[in_own_order(team, i, BATCH)]);
    }
    finish_all(team, calls, BATCH);
}

static void matched_by_post(team_t *world)
{
    ucc_team_params_t params = team_by_map(everyone());
    call_t *calls[BATCH];

    params.mask |= UCC_TEAM_PARAM_FIELD_ORDERING;
    params.ordering = UCC_COLLECTIVE_POST_ORDERED;
    team_t team = team_create(world->context, params);
    make_batch(&team, calls, 0);
    for (unsigned i = 0; i < BATCH; i++) {
        call_init(calls[in_own_order(&team, i, BATCH)]);
    }
    for (unsigned i = 0; i < BATCH; i++) {
        call_post(calls[i]);
    }
    finish_all(&team, calls, BATCH);
    team_destroy(&team);
}

/* The second round uses the tags again. */
static void matched_by_tag(team_t *team)
{
    call_t *calls[BATCH];

    for (unsigned round = 0; round < 2; round++) {
        make_batch(team, calls, 0);
        for (unsigned step = 0; step < BATCH; step++) {
            const unsigned i = in_own_order(team, step, BATCH);
            calls[i]->args.mask |= UCC_COLL_ARGS_FIELD_TAG;
            calls[i]->args.tag = (ucc_coll_id_t)(i % 2 == 0 ? i : UINT16_MAX - i);
            call_start(calls[i]);
        }
        exercise(team, 2);
        finish_all(team, calls, BATCH);
    }
}

static void persistent(team_t *team)
{
    call_t *calls[BATCH];

    make_batch(team, calls, UCC_COLL_ARGS_FLAG_PERSISTENT);
    for (unsigned i = 0; i < BATCH; i++) {
        call_init(calls[i]);
    }
    for (unsigned round = 0; round < 3; round++) {
        for (unsigned i = 0; i < BATCH; i++) {
            call_t *call = calls[round == 0 ? i : in_own_order(team, i, BATCH)];
            call_refill(call);
            call_post(call);
        }
        exercise(team, 2);
        for (unsigned i = 0; i < BATCH; i++) {
            call_complete(calls[i]);
        }
    }
    /* With nothing else between them, one rank may be several starts ahead of another. */
    for (unsigned i = 0; i < COLLECTIVE_COUNT * 8; i++) {
        call_refill(calls[i / 8]);
        call_post(calls[i / 8]);
        call_complete(calls[i / 8]);
    }
    finish_all(team, calls, BATCH);
}

static void never_posted(team_t *team)
{
    for (uint64_t i = 0; i < 8; i++) {
        spec_t spec = any_spec(team, MAX_COUNT);
        spec.flags |= i % 2 == 0 ? 0 : UCC_COLL_ARGS_FLAG_PERSISTENT;
        call_t *call = call_new(team, spec);
        call_init(call);
        call_free(call);
        exercise(team, 2);
    }
}

static unsigned callbacks_seen;

static void check_results(void *call, ucc_status_t status)
{
    REQUIRE_OK(status);
    call_check(call);
    callbacks_seen++;
}

/* As Open MPI's callback does. */
static void check_and_finalize(void *call, ucc_status_t status)
{
    check_results(call, status);
    call_free(call);
}

static void init_with_callback(call_t *call, void (*callback)(void *, ucc_status_t))
{
    call->args.mask |= UCC_COLL_ARGS_FIELD_CB;
    call->args.cb = (ucc_coll_callback_t){callback, call};
    call_init(call);
}

static void callback_once_per_post(team_t *team)
{
    call_t *calls[BATCH];

    make_batch(team, calls, UCC_COLL_ARGS_FLAG_PERSISTENT);
    for (unsigned i = 0; i < BATCH; i++) {
        init_with_callback(calls[i], check_results);
        for (unsigned round = 1; round <= 2; round++) {
            call_refill(calls[i]);
            call_post(calls[i]);
            call_complete(calls[i]);
            REQUIRE(callbacks_seen == 2 * i + round);
        }
        call_free(calls[i]);
    }
}

static void callback_finalizes(team_t *team)
{
    for (unsigned started = 1; started <= 200; started++) {
        call_t *call = call_new(team, any_spec(team, MAX_COUNT));
        init_with_callback(call, check_and_finalize);
        REQUIRE_OK(ucc_collective_post(call->request));
        /* One at a time at first, when calls can end inside their post, and then ten. */
        while ((started <= 100 || started % 10 == 0) && callbacks_seen < started) {
            team_progress(team);
        }
    }
    exercise(team, 2);
    REQUIRE(callbacks_seen == 200);
}

static void triggered(team_t *team)
{
    const ucc_ee_params_t params = {.ee_type = UCC_EE_CPU_THREAD};
    ucc_ee_h engine;
    call_t *calls[BATCH];

    REQUIRE_OK(ucc_ee_create(team->handle, &params, &engine));
    make_batch(team, calls, 0);
    for (unsigned i = 0; i < BATCH; i++) {
        call_init(calls[i]);
        ucc_ev_t event = {.ev_type = UCC_EVENT_COMPUTE_COMPLETE, .req = calls[i]->request};
        ucc_ev_t *posted;
        REQUIRE_OK(ucc_ee_set_event(engine, &event));
        REQUIRE_OK(ucc_collective_triggered_post(engine, &event));
        while (ucc_ee_get_event(engine, &posted) != UCC_OK) {
            team_progress(team);
        }
        REQUIRE(posted->ev_type == UCC_EVENT_COLLECTIVE_POST && posted->req == event.req);
        REQUIRE_OK(ucc_ee_ack_event(engine, posted));
        call_finish(calls[i]);
    }
    REQUIRE_OK(ucc_ee_destroy(engine));
}

/* Without junk in what it does not use, so that it can pass for a call made before. */
static call_t *start_tidily(team_t *team, spec_t spec)
{
    call_t *call = call_new(team, spec);
    ucc_coll_args_t *args = &call->args;

    args->root = spec.root;
    args->op = spec.op;
    if (spec.collective == UCC_COLL_TYPE_BCAST) {
        args->dst.info = (ucc_coll_buffer_info_t){0};
    } else if (spec.flags & UCC_COLL_ARGS_FLAG_IN_PLACE) {
        args->src.info = args->dst.info;
    }
    return call_start(call);
}

/* Calls that differ in one argument, with two of each in flight. */
static void near_repeats(team_t *team)
{
    const spec_t specs[] = {
        {UCC_COLL_TYPE_ALLREDUCE, .count = 2},
        {UCC_COLL_TYPE_ALLREDUCE, .count = 3},
        {UCC_COLL_TYPE_ALLREDUCE, .count = 2, .op = UCC_OP_MAX},
        {UCC_COLL_TYPE_ALLREDUCE, .count = 2, .op = UCC_OP_AVG},
        {UCC_COLL_TYPE_ALLREDUCE, .count = 2, .type = predefined(UCC_DT_INT64)},
        {UCC_COLL_TYPE_ALLREDUCE, .count = 2, .flags = UCC_COLL_ARGS_FLAG_IN_PLACE},
        {UCC_COLL_TYPE_ALLREDUCE, .count = MAX_COUNT},
        {UCC_COLL_TYPE_ALLTOALL, .count = 1},
        {UCC_COLL_TYPE_BCAST, .count = 2},
        {UCC_COLL_TYPE_BCAST, .count = 2, .root = 1},
    };
    for (unsigned round = 0; round < 3; round++) {
        for (size_t index = 0; index < MV2_COUNT_OF(specs); index++) {
            call_t *first = start_tidily(team, specs[index]);
            call_finish(start_tidily(team, specs[index]));
            call_finish(first);
        }
    }
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(many_in_flight), .ranks = {"1238", "4", "25", "3", "4"}},
        {ON_WORLD(matched_by_init), .ranks = {"25", "3", "3"}},
        {ON_WORLD(matched_by_post), .ranks = {"25", "", "3"}},
        {ON_WORLD(matched_by_tag), .ranks = {"127", "3", "4"}},
        {ON_WORLD(persistent), .ranks = {"1236", "4", "24", "2", "", "5"}},
        {ON_WORLD(near_repeats), .ranks = {"23", "", "3"}},
        {ON_WORLD(never_posted), .ranks = {"3", "", "2"}},
        {ON_WORLD(callback_once_per_post), .ranks = {"13", "", "2"}},
        {ON_WORLD(callback_finalizes), .ranks = {"124", "", "3"}},
        {ON_WORLD(triggered), .ranks = {"13", "", "2"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
