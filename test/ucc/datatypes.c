/* Every datatype can be moved, and reduced wherever UCC's CPU code could reduce it. */
#include <string.h>

#include "base/hash.h"
#include "harness/drive.h"
#include "harness/suite.h"

enum { CONTIGUOUS = UCC_GENERIC_DT_OPS_FLAG_CONTIG, REDUCES = UCC_GENERIC_DT_OPS_FLAG_REDUCE };

static void run_each(team_t *team, unsigned collectives, const type_t *type, ucc_reduction_op_t op,
                     uint64_t count)
{
    FOR_EACH_COLLECTIVE (collective, collectives) {
        const spec_t any = any_spec(team, 1);
        call_run(team, (spec_t){collective, count, .type = type, .op = op, .root = any.root,
                                .flags = any.flags});
    }
}

static void predefined_types_move(team_t *team)
{
    for (size_t i = 0; i < UCC_DT_PREDEFINED_LAST; i++) {
        run_each(team, MOVING_DATA & ~REDUCING, &predefined_types[i], UCC_OP_SUM, 7);
    }
}

static void predefined_types_reduce(team_t *team)
{
    unsigned pairs = 0;

    for (const type_t *type = predefined_types; type < predefined_types + UCC_DT_PREDEFINED_LAST;
         type++) {
        for (ucc_reduction_op_t op = 0; op < UCC_OP_LAST; op++) {
            if (is_reducible(type, op)) {
                run_each(team, REDUCING, type, op, 37);
                pairs++;
            }
        }
        /* Long vectors are cut into pieces, and an average must still be divided just once. */
        if (is_reducible(type, UCC_OP_AVG)) {
            run_each(team, REDUCING, type, UCC_OP_AVG, 70000 / type->bytes);
        }
    }
    REQUIRE(pairs == 8 * 11 + 4 * 5 + 3 * 3); /* integer, real and complex types */
}

/* Elements that divide neither a cell nor a slot, and elements that fit in neither. */
static void user_types(team_t *team)
{
    static const size_t sizes[] = {3, 12, 50, 8 * MV2_KIB + 4, 70001};

    for (size_t i = 0; i < MV2_COUNT_OF(sizes); i++) {
        const type_t reducing = user_type(sizes[i], CONTIGUOUS | REDUCES);
        const type_t inert = user_type(sizes[i], CONTIGUOUS);
        for (uint64_t count = 1; count * sizes[i] < 300000; count = 9 * count - 6) {
            /* The callback takes the place of any operation. */
            run_each(team, REDUCING, &reducing, (count + i) % UCC_OP_LAST, count);
        }
        run_each(team, MOVING_DATA & ~REDUCING, &inert, UCC_OP_SUM, 1 + 20000 / sizes[i]);
        ucc_dt_destroy(reducing.handle);
        ucc_dt_destroy(inert.handle);
    }
}

/* A digest of the result of summing doubles whose sum depends on the bracketing. */
static uint64_t inexact_sum(team_t *team, ucc_coll_type_t collective, uint64_t count)
{
    call_t *call = call_new(team, (spec_t){collective, count, .type = predefined(UCC_DT_FLOAT64)});
    uint64_t digest = 0;

    for (uint64_t i = 0; i < side_total(call->input); i++) {
        const double value = (double)(int64_t)mv2_hash(team->rank, i) / 3;
        memcpy(side_buffer(call->input) + i * sizeof value, &value, sizeof value);
    }
    REQUIRE_OK(call_wait(call_start(call)));
    for (uint64_t i = 0; call->output != NULL && i < side_total(call->output) * sizeof(double);
         i++) {
        digest = mv2_hash(digest, side_buffer(call->output)[i]);
    }
    call_free(call);
    return digest;
}

static void same_bits_everywhere(team_t *team)
{
    job_set("UCC_TL_MV2_SHM=n");
    world_t over_ucx = world_open((world_options_t){0});

    for (uint64_t count = 1; count < 100000; count *= 5) {
        FOR_EACH_COLLECTIVE (collective, REDUCING) {
            const uint64_t digest = inexact_sum(team, collective, count);
            uint64_t digests[MAX_RANKS];

            REQUIRE(inexact_sum(&over_ucx.team, collective, count) == digest);
            oob_allgather(&digest, digests, sizeof digest);
            REQUIRE(collective != UCC_COLL_TYPE_ALLREDUCE || digests[0] == digest);
        }
    }
    world_close(&over_ucx);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(predefined_types_move), .ranks = {"13", "", "2"}},
        {ON_WORLD(predefined_types_reduce), .ranks = {"1238", "5", "3"}},
        {ON_WORLD(user_types), .ranks = {"12347", "3", "25", "", "", "4"}},
        {ON_WORLD(same_bits_everywhere), .ranks = {"37", "4", "", "", "5"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
