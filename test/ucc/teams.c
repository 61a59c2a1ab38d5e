/* However a team is made, its ranks find each other and no other team. */
#include "harness/drive.h"
#include "harness/suite.h"

/* The ranks `first`, `first + stride` and so on, as far as the job has them. */
static members_t strided(unsigned first, int stride)
{
    members_t members = {0};
    for (unsigned rank = first; rank < job_size(); rank += (unsigned)stride) {
        members.ranks[members.size++] = rank;
    }
    return members;
}

/* Everyone, in an order that no stride gives. */
static members_t shuffled(void)
{
    members_t members = strided(job_size() - 1, -1);
    members.ranks[0] = members.ranks[members.size / 2];
    members.ranks[members.size / 2] = job_size() - 1;
    return members;
}

static void use_once(const team_t *world, ucc_team_params_t params)
{
    static uint64_t teams_made;
    team_t team = team_create(world->context, params);

    team.calls = 100 * teams_made++;
    call_run(&team, (spec_t){UCC_COLL_TYPE_ALLGATHER, .count = 3});
    exercise(&team, 4);
    team_destroy(&team);
}

static uint64_t member_at(uint64_t place, void *members)
{
    return ((const members_t *)members)->ranks[place];
}

static void use_map(const team_t *world, const members_t *members, ucc_ep_map_t map)
{
    ucc_team_params_t params = team_by_map(members);
    map.ep_num = members->size;
    params.ep_map = map;
    use_once(world, params);
    use_once(world, with_id(params, 5));
}

static void every_kind_of_map(team_t *world)
{
    const members_t half = strided(job_rank() % 2, 2);
    const members_t reversed = strided(job_size() - 1, -1);
    members_t mixed = shuffled();
    uint64_t wide[MAX_RANKS];

    for (unsigned i = 0; i < MAX_RANKS; i++) {
        wide[i] = mixed.ranks[i];
    }
    use_map(world, everyone(), (ucc_ep_map_t){UCC_EP_MAP_FULL, .ep_num = 0});
    use_map(world, &half, (ucc_ep_map_t){UCC_EP_MAP_STRIDED, .strided = {half.ranks[0], 2}});
    use_map(world, &reversed,
            (ucc_ep_map_t){UCC_EP_MAP_STRIDED, .strided = {reversed.ranks[0], -1}});
    use_map(world, &mixed, team_by_map(&mixed).ep_map);
    use_map(world, &mixed, (ucc_ep_map_t){UCC_EP_MAP_ARRAY, .array = {wide, sizeof wide[0]}});
    use_map(world, &mixed, (ucc_ep_map_t){UCC_EP_MAP_CB, .cb = {member_at, &mixed}});
}

static void subsets_by_oob(team_t *world)
{
    const members_t subsets[] = {strided(job_rank() % 2, 2), strided(job_rank() % 3, 3), shuffled(),
                                 strided(job_rank(), MAX_RANKS)};

    for (size_t i = 0; i < MV2_COUNT_OF(subsets); i++) {
        use_once(world, team_by_oob(&subsets[i]));
        use_once(world, with_id(team_by_oob(&subsets[i]), 5));
        exercise(world, 2);
    }
}

/* The calls are alike in all but their data, so that crossed teams give wrong results. */
static void use_twins(team_t twins[2], unsigned first)
{
    const spec_t spec = {UCC_COLL_TYPE_ALLREDUCE, .count = 3};
    call_t *calls[2];

    twins[1].calls = 1000;
    calls[first] = call_start(call_new(&twins[first], spec));
    calls[!first] = call_start(call_new(&twins[!first], spec));
    for (unsigned i = 0; i < 2; i++) {
        call_finish(calls[i]);
    }
    for (unsigned i = 0; i < 2; i++) {
        exercise(&twins[i], 2);
        team_destroy(&twins[i]);
    }
}

/* Bit 0 of a case reverses the order of creation on odd ranks, bit 1 the order of completing it,
 * and bit 2 the order of first use. Later cases use the ids again. */
static void twins_pair_by_id(team_t *world)
{
    for (unsigned cases = 0; cases < 8; cases++) {
        const unsigned reversed = world->rank % 2 == 1 ? cases : 0;
        team_t twins[2];
        for (unsigned step = 0; step < 2; step++) {
            const unsigned i = step ^ (reversed & 1);
            twins[i] = team_begin(world->context, with_id(team_by_map(everyone()), 1 + i));
        }
        for (unsigned step = 0; step < 2; step++) {
            team_await(&twins[step ^ (reversed >> 1 & 1)]);
        }
        use_twins(twins, reversed >> 2);
    }
}

/* With no ids, and with one id for both. */
static void twins_pair_by_order(team_t *world)
{
    const ucc_team_params_t plain = team_by_map(everyone());
    const ucc_team_params_t cases[][2] = {
        {plain, plain},
        {with_id(plain, 3), with_id(plain, 3)},
    };

    for (unsigned i = 0; i < 2 * MV2_COUNT_OF(cases); i++) {
        team_t twins[2];
        twins[0] = team_create(world->context, cases[i / 2][0]);
        twins[1] = team_create(world->context, cases[i / 2][1]);
        use_twins(twins, i % 2 * (world->rank % 2));
    }
}

/* On odd ranks, each has the id that the other has on rank 0. */
static void channels_overrule_ids(team_t *world)
{
    for (unsigned first = 0; first < 2; first++) {
        team_t twins[2];
        for (unsigned i = 0; i < 2; i++) {
            const unsigned id = 1 + (i + world->rank) % 2;
            twins[i] = team_create(world->context, with_id(team_by_oob(everyone()), id));
        }
        use_twins(twins, first * (world->rank % 2));
    }
}

/* The last rank's second team has the id of the others' first. No call may end well. */
static void fail_with_shifted_ids(team_t *world)
{
    const unsigned shift = world->rank == world->size - 1;
    team_t teams[2];
    call_t *calls[2];

    for (unsigned i = 0; i < 2; i++) {
        teams[i] = team_create(world->context, with_id(team_by_map(everyone()), 4 + i - shift));
        calls[i] = call_new(&teams[i], (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 3});
        call_init(calls[i]);
    }
    for (unsigned i = 0; i < 2; i++) {
        REQUIRE(ucc_collective_post(calls[i]->request) < UCC_OK || call_wait(calls[i]) < UCC_OK);
    }
    oob_barrier();
    for (unsigned i = 0; i < 2; i++) {
        call_free(calls[i]);
        team_destroy(&teams[i]);
    }
}

static const char *refusal_is_explained(const char *output)
{
    return lines_matching(output, "^mv2: allreduce failed: cannot tell .* different ids to teams "
                                  ".*; give a team the same id on all ranks") == 1
               ? NULL
               : "No single refusal";
}

/* Another thread may yet create the team that rank 0 has announced, so this one can only wait. */
static void wait_with_different_ids(team_t *world)
{
    team_t team = team_create(world->context, with_id(team_by_map(everyone()), 1 + world->rank));
    call_t *call = call_start(call_new(&team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 3}));

    REQUIRE((call_wait(call) < UCC_OK) == (world->rank == 1));
    oob_barrier();
    call_free(call);
    team_destroy(&team);
}

static const char *wait_is_explained(const char *output)
{
    return lines_matching(output, "^mv2: .*an id that this rank has not given; give a team") == 1
               ? NULL
               : "The report does not name the cause";
}

/* One stays alive for every three that come and go, and some are never used. */
static void many_teams(team_t *world)
{
    static team_t teams[3000];
    const unsigned count = suite_is_full() ? MV2_COUNT_OF(teams) : 400;

    for (unsigned i = 0; i < count; i++) {
        teams[i] = team_create(world->context, with_id(team_by_map(everyone()), 1 + i / 4));
        teams[i].calls = i;
        if (i % 5 != 0) {
            call_run(&teams[i], any_spec(&teams[i], 3000));
        }
        if (i % 4 != 3) {
            team_destroy(&teams[i]);
        }
    }
    for (unsigned i = 3; i < count; i += 4) {
        exercise(&teams[i], 1);
        team_destroy(&teams[i]);
    }
}

static void destroyed_with_a_call_pending(team_t *world)
{
    for (uint64_t count = 1; count < 100000; count *= 40) {
        team_t team = team_create(world->context, team_by_map(everyone()));
        job_sleep(team.rank == 0 ? 0.01 : 0);
        call_t *call =
            call_start(call_new(&team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = count}));
        team_destroy(&team);
        call_finish(call);
    }
}

static void two_contexts(team_t *first)
{
    world_t second = world_open((world_options_t){0});

    second.team.calls = 1000;
    for (unsigned i = 0; i < 30; i++) {
        call_t *call = call_start(call_new(first, any_spec(first, 30000)));
        call_t *other = call_start(call_new(&second.team, any_spec(&second.team, 30000)));
        while (ucc_collective_test(call->request) > UCC_OK ||
               ucc_collective_test(other->request) > UCC_OK) {
            team_progress(first);
            team_progress(&second.team);
        }
        call_finish(call);
        call_finish(other);
    }
    world_close(&second);
    exercise(first, 4);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_WORLD(every_kind_of_map), .ranks = {"1258", "", "4", "", "5"}},
        {ON_WORLD(subsets_by_oob), .ranks = {"37", "4", "5"}},
        {ON_WORLD(twins_pair_by_id), .ranks = {"25", "", "3", "", "4"}},
        {ON_WORLD(twins_pair_by_order), .ranks = {"25", "", "3"}},
        {ON_WORLD(channels_overrule_ids), .ranks = {"25", "", "3"}},
        {"channels_beside_ucp", channels_overrule_ids, .ranks = {"3"}, .needs_these_ranks = true,
         .settings = "UCC_TLS=mv2,ucp"},
        {ON_WORLD(fail_with_shifted_ids), .ranks = {"23", "", "2", "", "4"},
         .needs_these_ranks = true, .judge = refusal_is_explained},
        {ON_WORLD(wait_with_different_ids), .ranks = {"2"}, .needs_these_ranks = true,
         .options.threads = UCC_THREAD_MULTIPLE, .judge = wait_is_explained,
         .settings = "UCC_TL_MV2_WATCHDOG=1s UCC_TL_MV2_WATCHDOG_ABORT=y"},
        {ON_WORLD(many_teams), .ranks = {"24", "", "3"}},
        {ON_WORLD(destroyed_with_a_call_pending), .ranks = {"24", "3", "3"}},
        {"context_without_oob", subsets_by_oob, .ranks = {"125", "", "4"},
         .options.context_without_oob = true},
        {ON_WORLD(two_contexts), .ranks = {"3", "", "2"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
