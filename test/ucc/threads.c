/* UCC_THREAD_MULTIPLE: any thread may make any call, and any may be the one that completes it. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "harness/drive.h"
#include "harness/suite.h"

enum { THREADS = 3, CALLS = 100 };

typedef struct worker {
    pthread_t thread;
    unsigned index;
    team_t team;
} worker_t;

/* Worker i gets `teams[i % count]`. */
static void start_workers(worker_t *workers, const team_t *teams, unsigned count,
                          void *(*work)(void *))
{
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (worker_t){.index = i, .team = teams[i % count]};
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
}

static void join_workers(const worker_t *workers)
{
    for (unsigned i = 0; i < THREADS; i++) {
        REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
    }
}

/* The teams have the same members, and calls that tell them apart. */
static team_t create_for(unsigned index, const team_t *world, unsigned round)
{
    team_t team = team_create(world->context, with_id(team_by_map(everyone()), 1 + index));
    team.calls = (uint64_t)CALLS * (THREADS * round + index);
    return team;
}

static void *use_team(void *argument)
{
    worker_t *worker = argument;
    exercise(&worker->team, CALLS);
    team_destroy(&worker->team);
    return NULL;
}

static void a_team_for_each_thread(team_t *world)
{
    worker_t workers[THREADS];
    team_t teams[THREADS];

    for (unsigned i = 0; i < THREADS; i++) {
        teams[i] = create_for(i, world, 0);
    }
    start_workers(workers, teams, THREADS, use_team);
    join_workers(workers);
}

static void *create_and_use_teams(void *argument)
{
    const worker_t *worker = argument;

    for (unsigned round = 0; round < 4; round++) {
        team_t team = create_for(worker->index, &worker->team, round);
        exercise(&team, CALLS / 4);
        team_destroy(&team);
    }
    return NULL;
}

/* Each rank creates, uses and destroys the teams in whatever order its threads happen to run. */
static void threads_create_teams(team_t *world)
{
    worker_t workers[THREADS];
    start_workers(workers, world, 1, create_and_use_teams);
    join_workers(workers);
}

static atomic_bool all_done;

static void *drive_context(void *argument)
{
    const worker_t *worker = argument;
    while (!all_done) {
        team_progress(&worker->team);
    }
    return NULL;
}

static void note_end(void *ended, ucc_status_t status)
{
    REQUIRE_OK(status);
    atomic_store((atomic_bool *)ended, true);
}

/* This thread only posts and finalizes. */
static void other_threads_make_progress(team_t *team)
{
    worker_t workers[THREADS];
    call_t *calls[CALLS];
    atomic_bool ended[CALLS] = {false};
    const unsigned window = 5;

    start_workers(workers, team, 1, drive_context);
    for (unsigned i = 0; i < CALLS + window; i++) {
        if (i < CALLS) {
            calls[i] = call_new(team, any_spec(team, 30000));
            calls[i]->args.mask |= UCC_COLL_ARGS_FIELD_CB;
            calls[i]->args.cb = (ucc_coll_callback_t){note_end, &ended[i]};
            call_start(calls[i]);
        }
        if (i >= window) {
            while (!ended[i - window]) {
                sched_yield();
            }
            call_finish(calls[i - window]);
        }
    }
    all_done = true;
    join_workers(workers);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(a_team_for_each_thread), .ranks = {"14", "3", "3", "2", "3"},
         .options.threads = UCC_THREAD_MULTIPLE},
        {ON_WORLD(threads_create_teams), .ranks = {"124", "3", "3", "2", "3"},
         .options.threads = UCC_THREAD_MULTIPLE},
        {ON_WORLD(other_threads_make_progress), .ranks = {"23", "2", "2"},
         .options.threads = UCC_THREAD_MULTIPLE},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
