/* Each of mv2's allocations fails in turn, on one rank. The job gets right results, or ends with
 * one message. The quick form fails only the first allocation from each place in the code. */
#include <stdlib.h>
#include <unistd.h>

#include "harness/drive.h"
#include "harness/nodes.h"
#include "harness/subjob.h"
#include "heap.h"

#define MARK "an allocation has failed"

static world_options_t options;
static unsigned victim, doomed_allocation;

static void leave_mark(void)
{
    fputs(MARK "\n", stderr);
}

static void sabotage(void)
{
    ucc_lib_config_h config;

    REQUIRE_OK(ucc_lib_config_read(options.prefix, NULL, &config)); /* It loads the plug-in. */
    ucc_lib_config_release(config);
    REQUIRE(heap_watch());
    heap_fail_at(doomed_allocation, !suite_is_full(), leave_mark);
}

/* Rank 0 finds the first call's message in front of the second's. */
static void make_a_message_early(team_t *team)
{
    const spec_t spec = {UCC_COLL_TYPE_BCAST, .count = 1, .root = 1};
    call_t *calls[] = {call_new(team, spec), call_new(team, spec)};
    const unsigned first = team->rank == 0;

    call_init(calls[0]);
    call_init(calls[1]);
    for (unsigned turn = 0; turn < 2; turn++) {
        call_post(calls[turn ^ first]);
        call_finish(calls[turn ^ first]);
    }
}

static void job(void)
{
    const type_t user =
        user_type(12, UCC_GENERIC_DT_OPS_FLAG_CONTIG | UCC_GENERIC_DT_OPS_FLAG_REDUCE);

    fputs("bcast * * 64K.. pipelined_zcpy segment=32K\n", job_tuning_file());
    if (job_rank() == victim) {
        sabotage();
    }
    world_t world = world_open(options);
    team_t team = team_create(world.team.context, team_by_map(everyone()));

    make_a_message_early(&team);
    call_run(&team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 30000});
    call_run(&team, (spec_t){UCC_COLL_TYPE_ALLGATHERV, .count = 100});
    call_run(&team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 100, .type = &user});
    call_run(&team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 30000,
                             .flags = UCC_COLL_ARGS_FLAG_IN_PLACE});
    team_destroy(&team);
    world_close(&world);
    ucc_dt_destroy(user.handle);
}

static void fail_each_on(unsigned rank)
{
    victim = rank;
    doomed_allocation = 0;
    do {
        doomed_allocation++;
        const bool passed = subjob_pass_or_explain(3, job, "memory|the report covers");
        /* An error that reached Open MPI would leave the other ranks waiting. */
        REQUIRE_OF_SUBJOB(options.prefix == NULL || subjob_lines("instead of 'Success'") == 0);
        REQUIRE_OF_SUBJOB(passed || subjob_lines(MARK) == 1);
    } while (subjob_lines(MARK) > 0);
    REQUIRE(doomed_allocation > 20);
}

static void fail_each(void)
{
    char folder[] = "/tmp/mv2-test-XXXXXX";

    REQUIRE(mkdtemp(folder) != NULL && chdir(folder) == 0);
    job_set("UCC_TL_MV2_TUNE=alltoall:@linear");
    job_set(suite_is_full() ? "UCC_TL_MV2_REPORT=report.json UCC_TL_MV2_REPORT_WAIT=1s" : "");
    nodes_pretend("aab");
    for (unsigned rank = 0; rank < 3; rank += suite_is_full() ? 2 : 3) {
        fail_each_on(rank);
    }
    unlink("report.json");
    REQUIRE(rmdir(folder) == 0);
}

/* No rank leaves before all have come back, so one that hangs holds the job up. */
static void set_up(void)
{
    ucc_lib_h lib;
    ucc_context_h context;
    bool all_failed[3];

    REQUIRE_OK(library_open(options, &lib));
    if (job_rank() == victim) {
        sabotage();
    }
    const bool failed = context_open(options, lib, &context) != UCC_OK;
    oob_allgather(&failed, all_failed, sizeof failed);
    REQUIRE(all_failed[0] == failed && all_failed[1] == failed && all_failed[2] == failed);
    if (failed) {
        fputs("no context\n", stderr);
    }
    _exit(EXIT_SUCCESS); /* UCC leaks what it has made of a context that fails. */
}

static void fail_each_of_set_up(const char *layout, unsigned rank)
{
    unsigned failures = 0;

    nodes_pretend(layout);
    victim = rank;
    doomed_allocation = 0;
    do {
        doomed_allocation++;
        REQUIRE_OF_SUBJOB(subjob_run(3, set_up).failure == NULL);
        const bool failed = subjob_lines("^no context") > 0;
        REQUIRE_OF_SUBJOB(subjob_lines("^mv2: ") == failed);
        REQUIRE_OF_SUBJOB(subjob_lines("^mv2: .*memory") == failed);
        failures += failed;
    } while (subjob_lines(MARK) > 0);
    REQUIRE(failures >= 8);
}

static void set_up_fails_on_all_ranks(void)
{
    fail_each_of_set_up("aab", 1);
    if (suite_is_full()) {
        fail_each_of_set_up("aab", 2);
        fail_each_of_set_up("aaa", 0);
    }
}

static void as_under_open_mpi(void)
{
    options.prefix = "OMPI";
    fail_each();
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {AS_LAUNCHER(as_under_open_mpi)},
        {AS_LAUNCHER(set_up_fails_on_all_ranks)},
        {AS_LAUNCHER(fail_each), .only_in_full = true},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
