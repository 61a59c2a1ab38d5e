/* Two ranks' ledgers. Teams are named by their index, which neither ledger sees. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/keys/pairing.h"

enum { A, B, C, TEAMS };

typedef struct side {
    mv2_ledger_t ledger;
    mv2_team_candidate_t teams[TEAMS];
} side_t;

static side_t leader, member;

static int reset(void **state)
{
    (void)state;
    mv2_ledger_release(&leader.ledger);
    mv2_ledger_release(&member.ledger);
    mv2_ledger_init(&leader.ledger);
    mv2_ledger_init(&member.ledger);
    return 0;
}

static void create(side_t *side, int team, uint32_t id)
{
    assert_true(mv2_ledger_add(&side->ledger, &side->teams[team], (mv2_team_id_t){.value = id}));
}

static void create_agreed(side_t *side, int team, uint32_t id)
{
    mv2_ledger_add(&side->ledger, &side->teams[team], (mv2_team_id_t){id, .agreed = true});
}

static void use(side_t *side, int team)
{
    side->teams[team].used = true;
    if (side == &leader) {
        mv2_ledger_announce(&side->ledger, &side->teams[team], (uint64_t)team);
    }
}

static mv2_pairing_t hear_of(int team, bool threaded)
{
    return mv2_ledger_pair(&member.ledger, &leader.teams[team].announcement, threaded);
}

static void assert_pairs(int team, bool threaded)
{
    assert_int_equal(hear_of(team, threaded), MV2_PAIRED);
    assert_true(member.teams[team].paired);
    assert_int_equal(member.teams[team].announcement.key, team);
}

static const int orders[][TEAMS] = {{A, B, C}, {A, C, B}, {B, A, C},
                                    {B, C, A}, {C, A, B}, {C, B, A}};
enum { ORDERS = sizeof orders / sizeof *orders };

/* Every order of use on both ranks, once all teams exist. */
static void pair_in_every_order_of_use(const int *member_creates, const uint32_t *ids)
{
    for (int uses = 0; uses < 2 * ORDERS * ORDERS; uses++) {
        const int *leader_uses = orders[uses / ORDERS % ORDERS];
        reset(NULL);
        for (int turn = 0; turn < TEAMS; turn++) {
            create(&leader, turn, ids[turn]);
            create(&member, member_creates[turn], ids[member_creates[turn]]);
        }
        for (int turn = 0; turn < TEAMS; turn++) {
            use(&leader, leader_uses[turn]);
            use(&member, orders[uses % ORDERS][turn]);
        }
        for (int turn = 0; turn < TEAMS; turn++) {
            assert_pairs(leader_uses[turn], uses >= ORDERS * ORDERS);
        }
    }
}

static void equal_ids_decide_whatever_the_order_of_creation(void **state)
{
    (void)state;
    for (int order = 0; order < ORDERS; order++) {
        pair_in_every_order_of_use(orders[order], (const uint32_t[]){3, 4, 5});
    }
}

static void teams_with_one_id_pair_in_order_wherever_another_comes(void **state)
{
    (void)state;
    const uint32_t ids[] = {5, 0, 0};
    pair_in_every_order_of_use((const int[]){A, B, C}, ids);
    pair_in_every_order_of_use((const int[]){B, A, C}, ids);
    pair_in_every_order_of_use((const int[]){B, C, A}, ids);
}

/* Each rank creates A, B and C in that order, and has got so far when the leader uses a team. */
static void hear_with_shifted_ids(uint32_t member_first, int leader_has, int member_has, int team)
{
    reset(NULL);
    for (int turn = 0; turn < TEAMS; turn++) {
        if (turn < leader_has) {
            create(&leader, turn, 3 + (uint32_t)turn);
        }
        if (turn < member_has) {
            create(&member, turn, member_first + (uint32_t)turn);
            use(&member, turn);
        }
    }
    use(&leader, team);
    const mv2_pairing_t verdict = hear_of(team, false);
    assert_true(verdict == MV2_AMBIGUOUS || (verdict == MV2_NOT_YET && team >= member_has));
}

static void different_ids_are_refused_however_far_each_rank_has_got(void **state)
{
    (void)state;
    static const uint32_t member_firsts[] = {1, 2, 4, 5, 20};
    for (size_t index = 0; index < sizeof member_firsts / sizeof *member_firsts; index++) {
        for (int progress = 0; progress < TEAMS * TEAMS; progress++) {
            for (int team = A; team <= progress / TEAMS; team++) {
                hear_with_shifted_ids(member_firsts[index], 1 + progress / TEAMS,
                                      1 + progress % TEAMS, team);
            }
        }
    }
}

/* The member's B might as well be the leader's A under another id. */
static void only_threads_may_use_a_twin_before_creating_the_other(void **state)
{
    (void)state;
    create(&leader, A, 3);
    use(&leader, A);
    create(&member, B, 4);
    assert_int_equal(hear_of(A, false), MV2_NOT_YET);
    use(&member, B);
    assert_int_equal(hear_of(A, false), MV2_AMBIGUOUS);
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    assert_true(mv2_ledger_lacks(&member.ledger, &leader.teams[A].announcement));

    create(&member, A, 3);
    assert_false(mv2_ledger_lacks(&member.ledger, &leader.teams[A].announcement));
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    use(&member, A);
    assert_int_equal(hear_of(A, false), MV2_AMBIGUOUS);
    assert_pairs(A, true);
}

static void twins_pair_while_either_rank_is_a_team_ahead(void **state)
{
    (void)state;
    for (int leader_is_ahead = 0; leader_is_ahead < 2; leader_is_ahead++) {
        reset(NULL);
        create(&leader, A, 3);
        create(&leader, B, 4);
        create(&member, B, 4);
        create(&member, A, 3);
        use(&leader, A);
        create(leader_is_ahead ? &leader : &member, C, 5);
        use(&leader, B);
        for (int team = A; team <= B; team++) {
            use(&member, team);
            assert_pairs(team, false);
        }
    }
}

static void agreed_ids_are_never_overruled(void **state)
{
    (void)state;
    create_agreed(&leader, A, 3);
    use(&leader, A);
    create(&leader, C, 4);
    use(&leader, C);
    create_agreed(&member, B, 4);
    use(&member, B);
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    assert_int_equal(hear_of(C, true), MV2_NOT_YET);
}

/* A is never used. B has been freed with a call pending, so that C has its id. */
static void agreed_ids_pair_in_order_and_leave_no_census(void **state)
{
    (void)state;
    for (int team = A; team <= C; team++) {
        create_agreed(&leader, team, 3);
        create_agreed(&member, team, 3);
    }
    for (int team = B; team <= C; team++) {
        use(&leader, team);
        use(&member, team);
    }
    assert_pairs(B, false);
    assert_pairs(C, false);
    assert_int_equal(leader.ledger.census.created + member.ledger.census.created, 0);
}

static void a_reused_id_is_a_new_team(void **state)
{
    (void)state;
    create(&leader, A, 3);
    mv2_ledger_remove(&leader.teams[A]);
    create(&leader, B, 3);
    use(&leader, B);

    create(&member, A, 3);
    assert_int_equal(hear_of(B, false), MV2_NOT_YET);
    mv2_ledger_remove(&member.teams[A]);
    create(&member, B, 3);
    use(&member, B);
    assert_pairs(B, false);
}

static void a_team_that_timed_out_leaves_nothing_to_its_heir(void **state)
{
    (void)state;
    create(&member, A, 3);
    use(&member, A);
    mv2_ledger_remove(&member.teams[A]);
    create(&member, B, 3);
    use(&member, B);

    for (int team = A; team <= B; team++) {
        create(&leader, team, 3);
        use(&leader, team);
    }
    assert_int_equal(hear_of(A, false), MV2_GONE);
    assert_pairs(B, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_ids_decide_whatever_the_order_of_creation),
        cmocka_unit_test(teams_with_one_id_pair_in_order_wherever_another_comes),
        cmocka_unit_test(different_ids_are_refused_however_far_each_rank_has_got),
        cmocka_unit_test_setup(only_threads_may_use_a_twin_before_creating_the_other, reset),
        cmocka_unit_test(twins_pair_while_either_rank_is_a_team_ahead),
        cmocka_unit_test_setup(agreed_ids_are_never_overruled, reset),
        cmocka_unit_test_setup(agreed_ids_pair_in_order_and_leave_no_census, reset),
        cmocka_unit_test_setup(a_team_that_timed_out_leaves_nothing_to_its_heir, reset),
        cmocka_unit_test_setup(a_reused_id_is_a_new_team, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
