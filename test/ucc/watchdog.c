/* A call that waits too long is reported once, and one that waits for a lost peer fails. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/drive.h"
#include "harness/suite.h"

#define IMPATIENT "UCC_TL_MV2_WATCHDOG=700ms"
#define PROCESS " \\(pid [0-9]+ on [^)]+\\)"
#define REPORT "^mv2: watchdog: "

/* Longer than it takes to blame a peer, in a node or beyond it. */
#define PAST_ANY_VERDICT 2.0

static const spec_t barrier = {.collective = UCC_COLL_TYPE_BARRIER};
static const spec_t allreduce = {UCC_COLL_TYPE_ALLREDUCE, .count = 2};

static bool is_last(void)
{
    return job_rank() + 1 == job_size();
}

/* Sleeps until the job's output has so many reports. */
static void await_reports(unsigned count)
{
    static char output[65536];
    const int file = open("/proc/self/fd/2", O_RDONLY);
    REQUIRE(file >= 0);
    while (lines_matching(output, REPORT) < count) {
        job_sleep(0.02);
        REQUIRE(pread(file, output, sizeof output - 1, 0) >= 0);
    }
    close(file);
}

/* The output has so many lines that match each pattern, and none other from mv2. */
typedef struct expected {
    unsigned count;
    const char *pattern;
} expected_t;

static const char *compare(const char *output, const expected_t *lines)
{
    unsigned total = 0;
    for (; lines->pattern != NULL; lines++) {
        if (lines_matching(output, lines->pattern) != lines->count) {
            return lines->pattern;
        }
        total += lines->count;
    }
    return lines_matching(output, "^mv2: ") == total ? NULL : "Another line from mv2";
}

#define JUDGE(name, ...)                                                \
    static const char *name(const char *output)                         \
    {                                                                   \
        return compare(output, (const expected_t[]){__VA_ARGS__, {0}}); \
    }

/* More calls wait than a board has room for. All end well after the report. */
static void last_rank_is_late(team_t *team)
{
    call_t *calls[20];

    call_run(team, barrier);
    oob_barrier();
    if (is_last()) {
        await_reports(1 + (team->size > 3));
        job_sleep(0.3); /* Time for a second report, were there one. */
    }
    for (size_t index = 0; index < MV2_COUNT_OF(calls); index++) {
        calls[index] = call_start(call_new(team, allreduce));
    }
    for (size_t index = 0; index < MV2_COUNT_OF(calls); index++) {
        call_finish(calls[index]);
    }
}

JUDGE(one_report_for_each_node,
      {2, REPORT "rank [0-2]" PROCESS
                 " has waited [0-9.]+ s in call 2 of team [0-9]+, which has 4 ranks$"},
      {2, "^mv2:   the call: allreduce of 8 bytes, by recursive_doubling$"},
      {1, "^mv2:   in this call: ranks 0-1$"}, {1, "^mv2:   in this call: rank 2$"},
      {1, "^mv2:   not arrived: rank 3" PROCESS "$"},
      {1, "^mv2:   awaited over UCX: rank 2" PROCESS ", rank 3" PROCESS "$"})

static void key_is_late(team_t *world)
{
    team_t team = team_create(world->context, with_id(team_by_map(everyone()), 7));
    oob_barrier();
    if (team.rank == 0) {
        await_reports(1);
    }
    call_run(&team, barrier);
    team_destroy(&team);
}

JUDGE(rank_0_is_named, {1, REPORT "rank [12].* in call 1 of team 7, "},
      {1, "^mv2:   the call: barrier, by .*; it starts after the team's key has come"},
      {1, "^mv2:   in this call: ranks 1-2$"}, {1, "^mv2:   not arrived: rank 0" PROCESS "$"})

/* Rank 0 waits in a gather that rank 1 has made. Rank 2 waits in a bcast instead, and rank 3 in a
 * team of its own with rank 0. */
static void deadlock(team_t *world)
{
    static const members_t pair = {2, {0, 3}};
    const spec_t gather = {UCC_COLL_TYPE_GATHER, .count = 1};
    const spec_t bcast = {UCC_COLL_TYPE_BCAST, .count = 1}; /* Another size would fail at once. */
    team_t other = {0};

    if (world->rank % 3 == 0) {
        other = team_create(world->context, with_id(team_by_map(&pair), 9));
    }
    call_run(world, barrier);
    oob_barrier();
    if (world->rank == 1) {
        call_run(world, gather);
    } else {
        call_t *call = call_start(
            call_new(world->rank == 3 ? &other : world, world->rank == 0 ? gather : bcast));
        REQUIRE(call_wait(call) < UCC_OK);
        call_free(call);
    }
    oob_barrier();
    if (other.size > 0) {
        team_destroy(&other);
    }
}

static const char *each_call_is_named(const char *output)
{
    static const char *const lines[] = {
        REPORT ".* which has 4 ranks",
        "^mv2:   done, or not arrived: rank 1 ",
        ("^mv2:   in a different call \\((bcast|gather) of 4 bytes with root 0; call 2 of this "
         "team\\): rank [02] "),
        "^mv2:   in a different call \\(bcast .*; call 1 of another team, 9\\): rank 3 ",
    };
    for (size_t index = 0; index < MV2_COUNT_OF(lines); index++) {
        if (lines_matching(output, lines[index]) != 1) {
            return lines[index];
        }
    }
    return lines_matching(output, "^mv2: .* failed: .*UCC_TL_MV2_WATCHDOG_ABORT") == 3
               ? NULL
               : "Three calls should have been aborted";
}

/* The call takes longer than the limit, but never stands still for so long. */
static void slow_call_that_moves(team_t *team)
{
    call_run(team, barrier);
    oob_barrier();
    job_sleep(team->rank);
    call_run(team, (spec_t){UCC_COLL_TYPE_GATHER, .count = 1});
}

/* Rank 1 comes after the first report, and rank 2 only after the second. */
static void each_stall_is_reported(team_t *team)
{
    call_run(team, barrier);
    oob_barrier();
    await_reports(team->rank);
    call_run(team, (spec_t){UCC_COLL_TYPE_GATHER, .count = 1});
}

static const char *rank_2_is_named_twice(const char *output)
{
    return lines_matching(output, REPORT) == 2 &&
                   lines_matching(output, "^mv2:   not arrived: .*rank 2 ") == 2 &&
                   lines_matching(output, "^mv2:   not arrived: rank 1 ") == 1
               ? NULL
               : "Two reports should name rank 2, and the first rank 1";
}

/* All but `victim` get an error from `spec`, and from the call after it. They stay until all have,
 * so none learns of it by another's exit. */
static void survive(team_t *team, unsigned victim, spec_t spec)
{
    members_t survivors = {0};
    for (unsigned rank = 0; rank < team->size; rank++) {
        survivors.ranks[survivors.size] = rank;
        survivors.size += rank != victim;
    }
    for (unsigned turn = 0; turn < 2; turn++) {
        call_t *call = call_start(call_new(team, spec));
        REQUIRE(call_wait(call) < UCC_OK);
        call_free(call);
    }
    const ucc_oob_coll_t oob = oob_among(&survivors);
    char nothing;
    void *request;
    oob.allgather(&nothing, &nothing, 0, oob.coll_info, &request);
    while (oob.req_test(request) == UCC_INPROGRESS) {
        job_sleep(0.01);
    }
}

static void die_before(team_t *team, unsigned victim, spec_t spec)
{
    oob_barrier();
    if (team->rank == victim) {
        _exit(EXIT_SUCCESS);
    }
    survive(team, victim, spec);
}

static void death_between_calls(team_t *team)
{
    call_run(team, barrier);
    die_before(team, 1, allreduce);
}

/* The others have only ever listened to it, so they have no endpoint that could fail. */
static void death_before_the_key(team_t *world)
{
    team_t team = team_create(world->context, team_by_map(&(members_t){3, {1, 0, 2}}));
    team.rank = job_rank();
    die_before(&team, 1, barrier);
    team_destroy(&team);
}

static void death_in_a_long_call(team_t *team)
{
    const spec_t alltoall = {UCC_COLL_TYPE_ALLTOALL, .count = 1 << 20};
    call_run(team, alltoall);
    if (team->rank == 1) {
        call_start(call_new(team, alltoall));
    }
    die_before(team, 1, alltoall);
}

static const char *survivors_name_rank_1(const char *output)
{
    const unsigned named = lines_matching(
        output, "^mv2: [a-z]+ failed: .*rank (1 \\(|0 \\(rank 1 of the job, )pid [^)]*\\) "
                "(has died|is gone|is out of reach)");
    return named >= 2 && named == lines_matching(output, "^mv2: ") ? NULL : "Rank 1 is not named";
}

JUDGE(three_know_it_has_died, {3, "^mv2: allreduce failed: .*rank 1" PROCESS " has died$"})

/* Ranks 1 and 2 do their parts and finish, while the root waits for rank 3. */
static void leavers_are_not_missed(team_t *team)
{
    call_run(team, barrier);
    job_sleep(team->rank == 3 ? PAST_ANY_VERDICT : 0);
    call_run(team, (spec_t){UCC_COLL_TYPE_GATHERV, .count = 3, .even = true});
}

static void finishing_early(team_t *team)
{
    call_run(team, barrier);
    if (team->rank != 1) {
        survive(team, 1, allreduce);
    }
}

JUDGE(it_is_no_death, {2, "failed: .*rank 1" PROCESS " has finished without making this call$"})

/* Its own timeout ends the call, and the context lives on. */
static void timeout_outlasts_a_leaver(team_t *world)
{
    call_run(world, barrier);
    if (world->rank == 1) {
        return;
    }
    call_t *call = call_new(world, (spec_t){UCC_COLL_TYPE_BCAST, .count = 1, .root = 1,
                                            .flags = UCC_COLL_ARGS_FLAG_TIMEOUT});
    call->args.timeout = PAST_ANY_VERDICT;
    REQUIRE_STATUS(call_wait(call_start(call)), UCC_ERR_TIMED_OUT);
    call_free(call);
}

JUDGE(nothing_from_mv2, {0, "^mv2: "})

int main(int argc, char **argv)
{
    /* These tests mostly sleep, so the quick ones are few. */
    enum { QUICK = 5 };
    scenario_t scenarios[] = {
        {ON_WORLD(last_rank_is_late), .ranks[PAIRS] = "4", .judge = one_report_for_each_node,
         .settings = IMPATIENT " UCC_TL_MV2_TUNE=allreduce:@recursive_doubling"},
        {ON_WORLD(key_is_late), .ranks = {"3"}, .settings = IMPATIENT, .judge = rank_0_is_named},
        {ON_WORLD(death_between_calls), .ranks = {"4"}, .settings = "UCC_TL_MV2_WATCHDOG=0",
         .judge = three_know_it_has_died},
        {ON_WORLD(death_before_the_key), .ranks[SCATTERED] = "3", .judge = survivors_name_rank_1},
        {ON_WORLD(finishing_early), .ranks = {"3"}, .judge = it_is_no_death},

        {ON_WORLD(deadlock), .ranks = {"4"}, .judge = each_call_is_named,
         .settings = IMPATIENT " UCC_TL_MV2_WATCHDOG_ABORT=y UCC_TL_MV2_TUNE=gather:@direct"},
        {ON_WORLD(slow_call_that_moves), .ranks = {"4"},
         .settings = "UCC_TL_MV2_WATCHDOG=2s UCC_TL_MV2_TUNE=gather:@direct"},
        {ON_WORLD(each_stall_is_reported), .ranks = {"3"}, .judge = rank_2_is_named_twice,
         .settings = IMPATIENT " UCC_TL_MV2_TUNE=gather:@direct"},
        {"death_among_nodes", death_between_calls, .ranks = {"", "", "3", "3", "48", "7"},
         .judge = survivors_name_rank_1},
        {"death_before_any_key", death_before_the_key, .ranks = {"3", "", "3", "3", "3"},
         .judge = survivors_name_rank_1},
        {ON_WORLD(death_in_a_long_call), .ranks = {"3", "3", "3", "3", "4", "4"},
         .judge = survivors_name_rank_1},
        {ON_WORLD(leavers_are_not_missed), .ranks = {"4", "", "4", "4", "4", "4"},
         .judge = nothing_from_mv2},
        {ON_WORLD(timeout_outlasts_a_leaver), .ranks = {"2", "", "2"}, .judge = nothing_from_mv2},
    };
    for (size_t index = 0; index < MV2_COUNT_OF(scenarios); index++) {
        scenarios[index].needs_these_ranks = true;
    }
    const bool full = argc > 1 && strcmp(argv[1], "--full") == 0;
    return suite_run(argc, argv, scenarios, full ? MV2_COUNT_OF(scenarios) : QUICK);
}
