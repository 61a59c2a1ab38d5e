/* The job report: what it counts, whom it calls late, and that it never holds a job up for long. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/drive.h"
#include "harness/suite.h"

static const world_options_t defaults;

/* The first of `patterns`, which end with NULL, that does not match exactly one line. */
static const char *missing(const char *output, const char *const *patterns)
{
    while (*patterns != NULL && lines_matching(output, *patterns) == 1) {
        patterns++;
    }
    return *patterns;
}

#define MISSING(output, ...) missing(output, (const char *const[]){__VA_ARGS__, NULL})

/* Six ranks make a tree of two levels. Rank 0 is in no call that the small team makes. */
static void all_teams_count(team_t *team)
{
    static const members_t few = {2, {5, 3}};
    call_t *persistent = call_new(
        team, (spec_t){UCC_COLL_TYPE_REDUCE, .count = 1, .flags = UCC_COLL_ARGS_FLAG_PERSISTENT});

    call_init(persistent);
    for (unsigned turn = 0; turn < 3; turn++) {
        call_run(team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 25, .root = turn});
        call_refill(persistent);
        call_post(persistent);
        call_complete(persistent);
    }
    call_free(persistent);
    call_run(team, (spec_t){UCC_COLL_TYPE_ALLTOALLV, .count = 10, .even = true});
    if (place_among(&few) < few.size) {
        team_t small = team_create(team->context, team_by_oob(&few));
        call_run(&small, (spec_t){UCC_COLL_TYPE_SCATTERV, .count = 7, .even = true, .root = 1});
        for (unsigned turn = 0; turn < 2; turn++) {
            call_refuse(
                call_new(&small, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 1,
                                          .type = predefined(UCC_DT_FLOAT32), .op = UCC_OP_BXOR}),
                UCC_ERR_NOT_SUPPORTED);
        }
        team_destroy(&small);
    }
}

static const char *counts_are_right(const char *output)
{
    return MISSING(output, "^mv2: ", "^mv2: report on 6 ranks: 8 calls ", "^  bcast .* 3 +300 ",
                   "^  reduce .* 3 +12 ", "^  alltoallv .* 1 +1440 ", "^  scatterv .* 1 +56 ",
                   "^    2 x allreduce: .", "Arrives last: unknown");
}

static void rank_2_is_late(team_t *team)
{
    for (unsigned turn = 0; turn < 4; turn++) {
        job_sleep(team->rank == 2 ? 0.05 : 0);
        call_run(team, (spec_t){.collective = UCC_COLL_TYPE_BARRIER});
    }
}

static const char *names_rank_2(const char *output)
{
    return MISSING(output, "Arrives last: rank 2, on .", "In 4 synchronising calls",
                   "Declined: none");
}

static void one_barrier(team_t *team)
{
    call_run(team, (spec_t){.collective = UCC_COLL_TYPE_BARRIER});
}

static world_t open_and_call(void)
{
    world_t world = world_open(defaults);
    one_barrier(&world.team);
    oob_barrier();
    return world;
}

/* It skips the leak check at exit, too. */
static void rank_vanishes(unsigned rank)
{
    const world_t world = open_and_call();
    if (job_rank() == rank) {
        _exit(EXIT_SUCCESS);
    }
    world_close(&world);
}

static void a_rank_never_closes(void)
{
    rank_vanishes(2);
}

static void rank_0_never_closes(void)
{
    rank_vanishes(0);
}

static void a_rank_closes_too_late(void)
{
    const world_t world = open_and_call();
    job_sleep(job_rank() == 2 ? 0.6 : 0);
    world_close(&world);
}

static const char *covers_two_of_three(const char *output)
{
    return MISSING(output, "^mv2: the report covers 2 of 3 ranks.*REPORT_WAIT",
                   "^  barrier .* 1 +0 ");
}

/* UCX may complain of a peer that has vanished. */
static const char *has_no_report(const char *output)
{
    return lines_matching(output, "^mv2: ") > 0 ? "Unexpected output" : NULL;
}

static const char *each_reports_itself(const char *output)
{
    return lines_matching(output, "^mv2: report on this process: ") != 2
               ? "Not one report each"
               : MISSING(output, "^  barrier .* 1 +0 ");
}

#define REPORT "UCC_TL_MV2_REPORT=y"
#define HASTY REPORT " UCC_TL_MV2_REPORT_WAIT=300ms"

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(all_teams_count), .ranks = {[SHM] = "6", [UCX] = "6", [SCATTERED] = "6"},
         .needs_these_ranks = true, .settings = REPORT, .judge = counts_are_right},
        {ON_WORLD(rank_2_is_late), .ranks = {[PAIRS] = "4"}, .needs_these_ranks = true,
         .settings = REPORT, .judge = names_rank_2},
        {ON_ITS_OWN(a_rank_never_closes), .ranks = {[SHM] = "3", [PAIRS] = "3"},
         .needs_these_ranks = true, .settings = HASTY, .judge = covers_two_of_three},
        {ON_ITS_OWN(a_rank_closes_too_late), .ranks = {[SHM] = "3", [PAIRS] = "3"},
         .needs_these_ranks = true, .settings = HASTY, .judge = covers_two_of_three},
        {ON_ITS_OWN(rank_0_never_closes), .ranks = {[SHM] = "3", [PAIRS] = "3"},
         .needs_these_ranks = true, .settings = HASTY, .judge = has_no_report},
        {"unwritable_path", one_barrier, .ranks = {"2"},
         .settings = "UCC_TL_MV2_REPORT=/nonexistent/report.json",
         .messages = {"cannot write .* /nonexistent/report.json \\(No such", "report on . ranks"}},
        {"no_out_of_band_channel", one_barrier, .ranks = {"2"}, .needs_these_ranks = true,
         .options = {.context_without_oob = true}, .settings = REPORT,
         .judge = each_reports_itself},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
