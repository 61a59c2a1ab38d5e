/* UCC_TL_MV2_CHECK names the rank whose call differs, and lets every right call pass. */
#include <stdlib.h>

#include "harness/drive.h"
#include "harness/suite.h"
#include "heap.h"

#define CHECKED .settings = "UCC_TL_MV2_CHECK=y"
#define PROCESS " \\(pid [0-9]+ on [^)]+\\)"

/* The call fails on every rank, having written nothing, and the team goes on. */
static void expect_misfit(team_t *team, call_t *call)
{
    REQUIRE_STATUS(call_wait(call_start(call)), UCC_ERR_INVALID_PARAM);
    if (call->output != NULL) {
        side_check(call->output, call->text, "output");
    }
    call_free(call);
    exercise(team, 1);
}

typedef struct misfit {
    unsigned rank; /* of four */
    spec_t usual, odd;
    const char *message;
} misfit_t;

#define ALLREDUCE UCC_COLL_TYPE_ALLREDUCE
#define TYPE(name) (&predefined_types[UCC_DT_##name >> UCC_DATATYPE_SHIFT])

static const misfit_t misfits[] = {
    {2,
     {.collective = UCC_COLL_TYPE_BARRIER},
     {UCC_COLL_TYPE_BCAST, .count = 2},
     "call 1 of team [0-9]+: rank 2" PROCESS " differs in collective: bcast of 8 bytes with root 0 "
     "on rank 2, but barrier on ranks 0-1, 3$"},
    {0,
     {UCC_COLL_TYPE_BCAST, .count = 2, .root = 1},
     {UCC_COLL_TYPE_BCAST, .count = 2, .root = 0},
     "call 3 .*: rank 0 .* in root: .* root 0 on rank 0, but .* root 1 on ranks 1-3$"},
    {3,
     {UCC_COLL_TYPE_GATHER, .count = 50000},
     {UCC_COLL_TYPE_GATHER, .count = 5},
     "rank 3 .* in size: gather of 20 bytes .*, but gather of 200000 bytes"},
    {1,
     {ALLREDUCE, .count = 4},
     {ALLREDUCE, .count = 4, .type = TYPE(FLOAT32)},
     "rank 1 .* in type: allreduce of 16 bytes \\(sum of float\\) .*\\(sum of int32\\)"},
    {0,
     {UCC_COLL_TYPE_REDUCE, .count = 4},
     {UCC_COLL_TYPE_REDUCE, .count = 4, .type = TYPE(UINT32), .flags = UCC_COLL_ARGS_FLAG_IN_PLACE},
     "rank 0 .* in type: reduce .*\\(sum of uint32\\)"},
    {1,
     {UCC_COLL_TYPE_REDUCE_SCATTER, .count = 4},
     {UCC_COLL_TYPE_REDUCE_SCATTER, .count = 4, .op = UCC_OP_MAX},
     "rank 1 .* in operation: .*\\(max of int32\\) on rank 1, but .*\\(sum of int32\\)"},
    {3,
     {UCC_COLL_TYPE_ALLTOALL, .count = 4},
     {UCC_COLL_TYPE_ALLTOALL, .count = 4, .flags = UCC_COLL_ARGS_FLAG_IN_PLACE},
     "rank 3 .* in being in place: alltoall of 16 bytes in place on rank 3"},
};

/* Rank 2 takes the counts that it has for rank 1 to be one less, and those for rank 3 one more. */
static const struct {
    ucc_coll_type_t collective;
    unsigned side;
    const char *message;
} miscounts[] = {
    {UCC_COLL_TYPE_ALLGATHERV, 1, "rank 2 .* differs in counts: allgatherv of 64 bytes on rank 2"},
    {UCC_COLL_TYPE_REDUCE_SCATTERV, 1, "rank 2 .* differs in counts: reduce_scatterv of 64 bytes"},
    {UCC_COLL_TYPE_ALLTOALLV, 1, "in alltoallv, rank 1 .* 16 bytes to rank 2 .* expects 12$"},
    {UCC_COLL_TYPE_GATHERV, 1, "in gatherv, rank 1 .* 16 bytes to rank 2 .* expects 12$"},
    {UCC_COLL_TYPE_SCATTERV, 0, "in scatterv, rank 2 .* 12 bytes to rank 1 .* expects 16$"},
};

static void odd_one_out(team_t *team)
{
    for (const misfit_t *misfit = misfits; misfit < misfits + MV2_COUNT_OF(misfits); misfit++) {
        expect_misfit(team,
                      call_new(team, team->rank == misfit->rank ? misfit->odd : misfit->usual));
    }
    for (size_t index = 0; index < MV2_COUNT_OF(miscounts); index++) {
        call_t *call =
            call_new(team, (spec_t){miscounts[index].collective, 4, .even = true, .root = 2});
        uint32_t *counts = call->arrays[miscounts[index].side][0].narrow;
        counts[1] -= team->rank == 2;
        counts[3] += team->rank == 2 && miscounts[index].collective != UCC_COLL_TYPE_SCATTERV;
        expect_misfit(team, call);
    }
    expect_misfit(team, call_new(team, (spec_t){UCC_COLL_TYPE_FANOUT, .root = team->rank % 3}));
}

static const char *each_is_named_once(const char *output)
{
    static const char no_majority[] = "rank 1 .* in root: fanout with root 1 on rank 1, but fanout "
                                      "with root 0 on ranks 0, 3; yet another on rank 2$";
    for (size_t index = 0; index < MV2_COUNT_OF(misfits); index++) {
        if (lines_matching(output, misfits[index].message) != 1) {
            return misfits[index].message;
        }
    }
    for (size_t index = 0; index < MV2_COUNT_OF(miscounts); index++) {
        if (lines_matching(output, miscounts[index].message) != 1) {
            return miscounts[index].message;
        }
    }
    if (lines_matching(output, no_majority) != 1) {
        return no_majority;
    }
    return lines_matching(output, "^mv2: ") == MV2_COUNT_OF(misfits) + MV2_COUNT_OF(miscounts) + 1
               ? NULL
               : "A fault had more than one message";
}

/* With junk in all that means nothing, v-collectives with empty blocks, and roots in place. */
static void right_calls_pass(team_t *team)
{
    FOR_EACH_COLLECTIVE (collective, ALL_COLLECTIVES) {
        for (unsigned turn = 0; turn < 4; turn++) {
            call_run(team, (spec_t){collective, .count = 3, .root = turn % team->size,
                                    .flags = turn % 2 ? UCC_COLL_ARGS_FLAG_IN_PLACE : 0});
        }
    }
    exercise(team, 20);
}

/* The same bytes, as other types. A user's type has another handle on each rank. */
static void types_may_differ(team_t *team)
{
    const type_t own =
        user_type(12, UCC_GENERIC_DT_OPS_FLAG_CONTIG | UCC_GENERIC_DT_OPS_FLAG_REDUCE);
    call_t *call = call_new(team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 6});

    if (team->rank == 1) {
        call->args.src.info.datatype = UCC_DT_UINT8;
        call->args.src.info.count *= sizeof(int32_t);
    }
    call_finish(call_start(call));
    call = call_new(team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 5, .type = &own});
    call->args.op = team->rank; /* The type's callback takes its place. */
    call_finish(call_start(call));
    ucc_dt_destroy(own.handle);
}

static void persistent_calls_start_in_any_order(team_t *team)
{
    call_t *calls[4];
    for (unsigned index = 0; index < MV2_COUNT_OF(calls); index++) {
        calls[index] = call_new(team, (spec_t){index % 2 ? ALLREDUCE : UCC_COLL_TYPE_BCAST,
                                               1 + index, .flags = UCC_COLL_ARGS_FLAG_PERSISTENT});
        call_init(calls[index]);
    }
    for (unsigned round = 0; round < 3; round++) {
        for (unsigned index = 0; index < MV2_COUNT_OF(calls); index++) {
            call_t *call = calls[(index + team->rank + round) % MV2_COUNT_OF(calls)];
            call_refill(call);
            call_post(call);
        }
        for (unsigned index = 0; index < MV2_COUNT_OF(calls); index++) {
            call_complete(calls[index]);
        }
    }
    for (unsigned index = 0; index < MV2_COUNT_OF(calls); index++) {
        call_free(calls[index]);
    }
}

static void no_false_alarms(team_t *team)
{
    right_calls_pass(team);
    types_may_differ(team);
    persistent_calls_start_in_any_order(team);
}

/* The last rank never makes the call, so it times out in its check. */
static void timeout_in_the_check(team_t *world)
{
    team_t team = team_create(world->context, team_by_map(everyone()));
    exercise(&team, 1);
    if (team.rank + 1 < team.size) {
        call_t *call =
            call_new(&team, (spec_t){ALLREDUCE, .count = 1, .flags = UCC_COLL_ARGS_FLAG_TIMEOUT});
        call->args.timeout = 0.01;
        REQUIRE_STATUS(call_wait(call_start(call)), UCC_ERR_TIMED_OUT);
        call_free(call);
    }
    team_destroy(&team);
    exercise(world, 8);
}

static void complain_of_allocation(void)
{
    FAIL("a repeated call allocated more than its check");
}

/* On one rank, where no early message can take memory. */
static void exchange_is_planned_once(team_t *team)
{
    enum { CALLS = 10 };
    const spec_t spec = {ALLREDUCE, .count = 1};

    call_run(team, spec);
    REQUIRE(heap_watch());
    heap_fail_at(CALLS + 1, false, complain_of_allocation);
    for (unsigned call = 0; call < CALLS; call++) {
        call_run(team, spec);
    }
}

static const char *nothing_from_mv2(const char *output)
{
    return lines_matching(output, "^mv2: ") == 0 ? NULL : "mv2 had a message";
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(odd_one_out), CHECKED, .ranks = {"4", [PAIRS] = "4"}, .needs_these_ranks = true,
         .judge = each_is_named_once},
        {ON_WORLD(no_false_alarms), CHECKED, .ranks = {"13", [SCATTERED] = "4"}},
        {ON_WORLD(timeout_in_the_check), CHECKED, .ranks = {"3"}, .judge = nothing_from_mv2},
        {ON_WORLD(exchange_is_planned_once), CHECKED, .ranks = {"1"}, .needs_these_ranks = true},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
