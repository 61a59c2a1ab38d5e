/* Calls that mv2 cannot serve are declined in init, and wrong ones are errors that do no harm. */
#include "harness/drive.h"
#include "harness/suite.h"

static void decline_each(team_t *team, unsigned collectives, const type_t *type,
                         ucc_reduction_op_t op)
{
    FOR_EACH_COLLECTIVE (collective, collectives) {
        call_refuse(call_new(team, (spec_t){collective, .count = 4, .type = type, .op = op}),
                    UCC_ERR_NOT_SUPPORTED);
    }
}

/* Each of these ends by showing that the team is still in step. */
static void undefined_reductions(team_t *team)
{
    for (size_t i = 0; i < UCC_DT_PREDEFINED_LAST; i++) {
        for (ucc_reduction_op_t op = 0; op < UCC_OP_LAST; op++) {
            if (!is_reducible(&predefined_types[i], op)) {
                decline_each(team, REDUCING, &predefined_types[i], op);
            }
        }
    }
    exercise(team, 4);
}

static void unusable_user_types(team_t *team)
{
    const type_t inert = user_type(12, UCC_GENERIC_DT_OPS_FLAG_CONTIG);
    const type_t with_gaps = user_type(12, UCC_GENERIC_DT_OPS_FLAG_REDUCE);

    decline_each(team, REDUCING, &inert, UCC_OP_SUM);
    decline_each(team, MOVING_DATA, &with_gaps, UCC_OP_SUM);
    ucc_dt_destroy(inert.handle);
    ucc_dt_destroy(with_gaps.handle);
    exercise(team, 4);
}

static void gpu_memory(team_t *team)
{
    for (ucc_memory_type_t memory = UCC_MEMORY_TYPE_CUDA; memory < UCC_MEMORY_TYPE_LAST; memory++) {
        FOR_EACH_COLLECTIVE (collective, MOVING_DATA & ~VARYING) {
            call_t *call = call_new(team, (spec_t){collective, .count = 4});
            call->args.src.info.mem_type = call->args.dst.info.mem_type = memory;
            call_refuse(call, UCC_ERR_NOT_SUPPORTED);
        }
    }
    exercise(team, 4);
}

/* Open MPI sends IEEE quads as FLOAT128, which to UCC is a long double. */
static void float128_under_open_mpi(team_t *team)
{
    decline_each(team, REDUCING, predefined(UCC_DT_FLOAT128), UCC_OP_SUM);
    call_run(team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 4, .type = predefined(UCC_DT_FLOAT128)});
    call_run(team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 4,
                            .type = predefined(UCC_DT_FLOAT128_COMPLEX)});
}

/* A bcast between ranks 0 and 1, of which the others know nothing. */
static void with_active_set(team_t *team, void (*handle)(call_t *call))
{
    call_t *call = call_new(team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 4});

    call->args.mask |= UCC_COLL_ARGS_FIELD_ACTIVE_SET | UCC_COLL_ARGS_FIELD_TAG;
    call->args.tag = 1;
    call->args.active_set.start = 0;
    call->args.active_set.stride = 1;
    call->args.active_set.size = 2;
    (team->rank < 2 ? handle : call_free)(call);
    exercise(team, 4);
}

static void expect_decline(call_t *call)
{
    call_refuse(call, UCC_ERR_NOT_SUPPORTED);
}

static void expect_service(call_t *call)
{
    call_finish(call_start(call));
}

static void active_set(team_t *team)
{
    with_active_set(team, expect_decline);
}

static void beside_ucp(team_t *team)
{
    /* ucp leaves its own bytes in a long double's padding, so there is nothing to compare with. */
    call_t *call = call_new(
        team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 4, .type = predefined(UCC_DT_FLOAT128)});
    REQUIRE_OK(call_wait(call_start(call)));
    call_free(call);
    with_active_set(team, expect_service);
}

static const char *ucp_served_the_two_declined(const char *output)
{
    return lines_matching(output, "coll_init.*TL_UCP") == 2 &&
                   lines_matching(output, "coll_init.*TL_MV2") == 4
               ? NULL
               : "ucp should have served two calls, and mv2 four";
}

static void root_out_of_range(team_t *team)
{
    const uint64_t roots[] = {team->size, UINT32_MAX, (uint64_t)1 << 32 | team->size};

    for (size_t i = 0; i < MV2_COUNT_OF(roots); i++) {
        FOR_EACH_COLLECTIVE (collective, FROM_ROOT | TO_ROOT) {
            call_t *call = call_new(team, (spec_t){collective, .count = 4, .root = team->size});
            call->args.root = roots[i];
            call_refuse(call, UCC_ERR_INVALID_PARAM);
        }
    }
    exercise(team, 4);
}

/* In bytes, the first count is merely absurd and the second wraps round to a small number. */
static void overflowing_sizes(team_t *team)
{
    const uint64_t counts[] = {(uint64_t)1 << 60, ((uint64_t)1 << 62) + 4};

    for (size_t i = 0; i < MV2_COUNT_OF(counts); i++) {
        FOR_EACH_COLLECTIVE (collective, UCC_COLL_TYPE_ALLREDUCE | UCC_COLL_TYPE_ALLTOALL |
                                             UCC_COLL_TYPE_BCAST) {
            call_t *call = call_new(team, (spec_t){collective, .count = 4});
            call->args.src.info.count = call->args.dst.info.count = counts[i];
            call_refuse(call, UCC_ERR_INVALID_PARAM);
        }
        for (unsigned array = 0; array < 2; array++) {
            call_t *call =
                call_new(team, (spec_t){UCC_COLL_TYPE_ALLTOALLV, .count = 4, .even = true,
                                        .flags = UCC_COLL_ARGS_FLAG_COUNT_64BIT |
                                                 UCC_COLL_ARGS_FLAG_DISPLACEMENTS_64BIT});
            call->arrays[1][array].wide[0] = counts[i];
            call_refuse(call, UCC_ERR_INVALID_PARAM);
        }
    }
    exercise(team, 4);
}

/* Rank 1 expects less or more than the root sends. The root need not notice. */
static void disagree(team_t *team, uint64_t count)
{
    call_t *call = call_new(team, (spec_t){UCC_COLL_TYPE_SCATTERV, count, .even = true});
    const ucc_status_t status = call_wait(call_start(call));

    if (team->rank == 1) {
        REQUIRE(status < UCC_OK);
        side_excuse(call->output, 0);
        side_check(call->output, call->text, "output");
    }
    call_free(call);
}

static const uint64_t disagreements[][2] = {{4, 2},         {2, 4},         {1000, 999}, {2, 1000},
                                            {50000, 49999}, {49999, 50000}, {50000, 2}};

/* Such an error is the end of a context. */
/* Only that call fails. Each case has a context of its own, which reports a cause once. */
static void ranks_disagree_on_size(void)
{
    for (size_t i = 0; i < MV2_COUNT_OF(disagreements); i++) {
        world_t world = world_open((world_options_t){0});
        exercise(&world.team, 2);
        disagree(&world.team, disagreements[i][job_rank()]);
        exercise(&world.team, COLLECTIVE_COUNT);
        world_close(&world);
    }
}

static const char *each_disagreement_is_reported(const char *output)
{
    return lines_matching(output, "^mv2: .*disagree") < MV2_COUNT_OF(disagreements)
               ? "A disagreement had no message"
               : NULL;
}

/* UCC logs each failed init. */
static const char *only_failed_inits(const char *output)
{
    return lines_matching(output, ".") == lines_matching(output, "failed to init collective|^mv2: ")
               ? NULL
               : "Something other than a failed init was reported";
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(undefined_reductions), .ranks = {"13"}},
        {ON_WORLD(unusable_user_types), .ranks = {"3"}},
        {ON_WORLD(gpu_memory), .ranks = {"2"}},
        {ON_WORLD(float128_under_open_mpi), .ranks = {"2"}, .options.prefix = "OMPI"},
        {ON_WORLD(active_set), .ranks = {"3"}},
        {ON_WORLD(beside_ucp), .ranks = {"3", "", "3"}, .options.prefix = "OMPI",
         .settings = "UCC_TLS=mv2,ucp UCC_COLL_TRACE=info", .judge = ucp_served_the_two_declined},
        {ON_WORLD(root_out_of_range), .ranks = {"13"}, .judge = only_failed_inits},
        {ON_WORLD(overflowing_sizes), .ranks = {"2"}, .needs_these_ranks = true,
         .judge = only_failed_inits},
        {ON_ITS_OWN(ranks_disagree_on_size), .ranks = {"2", "2", "2", "2"},
         .needs_these_ranks = true, .judge = each_disagreement_is_reported},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
