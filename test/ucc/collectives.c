/* Every collective gives the right bytes, and touches no others. */
#include "harness/drive.h"
#include "harness/suite.h"

enum {
    IN_PLACE = UCC_COLL_ARGS_FLAG_IN_PLACE,
    LATENCY = UCC_COLL_ARGS_HINT_OPTIMIZE_LATENCY,
    WIDE_COUNTS = UCC_COLL_ARGS_FLAG_COUNT_64BIT,
    WIDE_DISPLACEMENTS = UCC_COLL_ARGS_FLAG_DISPLACEMENTS_64BIT,
};

/* In place and not, with a root and a hint that change from call to call. */
static void run_both_ways(team_t *team, unsigned collectives, uint64_t bytes)
{
    FOR_EACH_COLLECTIVE (collective, collectives) {
        for (uint64_t in_place = 0; in_place <= IN_PLACE; in_place++) {
            spec_t spec = any_spec(team, 1);
            spec.collective = collective;
            spec.type = predefined(UCC_DT_UINT8);
            spec.count = bytes;
            spec.flags = (spec.flags & LATENCY) | in_place;
            call_run(team, spec);
        }
    }
}

/* Either side of a cell, a slot, and the sizes at which large messages change protocol. */
static void sizes(team_t *team)
{
    static const uint64_t thresholds[] = {
        1, 48, 96, 8 * MV2_KIB, 16 * MV2_KIB, 32 * MV2_KIB, 64 * MV2_KIB};

    for (size_t i = 0; i < MV2_COUNT_OF(thresholds); i++) {
        for (uint64_t bytes = thresholds[i] - 1; bytes <= thresholds[i] + 1; bytes++) {
            run_both_ways(team, MOVING_DATA, bytes);
        }
    }
}

static void large_sizes(team_t *team)
{
    run_both_ways(team, UCC_COLL_TYPE_BCAST | UCC_COLL_TYPE_REDUCE | UCC_COLL_TYPE_ALLREDUCE,
                  3 * MV2_MIB + 1);
    run_both_ways(team, MOVING_DATA, (suite_is_full() ? 8 : 2) * MV2_MIB / team->size + 3);
}

static void every_root_and_flag(team_t *team)
{
    FOR_EACH_COLLECTIVE (collective, ALL_COLLECTIVES) {
        const unsigned roots = collective & (FROM_ROOT | TO_ROOT) ? team->size : 1;
        const uint64_t flags =
            IN_PLACE | LATENCY | (collective & VARYING ? WIDE_COUNTS | WIDE_DISPLACEMENTS : 0);
        uint64_t subset = 0;
        do {
            for (unsigned root = 0; root < roots; root++) {
                call_run(team, (spec_t){collective, .count = 5, .root = root, .flags = subset});
            }
            subset = (subset - flags) & flags; /* the next subset, and 0 after the last */
        } while (subset != 0);
    }
}

static void nobody_leaves_early(team_t *team)
{
    FOR_EACH_COLLECTIVE (collective, SYNCHRONISING) {
        synchronise_late(team, collective);
    }
}

/* Legal in MPI: bytes on some ranks and integers on the others. */
static void ranks_differ_in_type(team_t *team)
{
    for (uint64_t count = 3; count < 500000; count *= 50) {
        FOR_EACH_COLLECTIVE (collective, MOVING_DATA & ~(REDUCING | VARYING)) {
            const bool bytes = team->rank % 2 == 1;
            call_run(team, (spec_t){collective, .count = bytes ? 4 * count : count,
                                    .type = predefined(bytes ? UCC_DT_UINT8 : UCC_DT_INT32),
                                    .root = (unsigned)(count % team->size)});
        }
    }
}

static void random_calls(team_t *team)
{
    exercise(team, suite_is_full() ? 1000 : 200);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(sizes), .ranks = {"123458", "236", "1237", "2", "", "4"}},
        {ON_WORLD(large_sizes), .ranks = {"1238", "25", "23", "2", "4"}},
        {ON_WORLD(every_root_and_flag), .ranks = {"12345678", "", "1568", "2"}},
        {ON_WORLD(nobody_leaves_early), .ranks = {"12358", "", "247"}},
        {ON_WORLD(ranks_differ_in_type), .ranks = {"23", "4", "3"}},
        {ON_WORLD(random_calls), .ranks = {"2467", "1478", "456", "4", "7", "6"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
