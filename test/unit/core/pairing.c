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
    mv2_ledger_init(&leader.ledger);
    mv2_ledger_init(&member.ledger);
    return 0;
}

static void create(side_t *side, int team, uint32_t id)
{
    mv2_ledger_add(&side->ledger, &side->teams[team], (mv2_team_id_t){.value = id});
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

static mv2_pairing_t hear_of(int team, bool conclude)
{
    return mv2_ledger_pair(&member.ledger, &leader.teams[team].announcement, conclude);
}

static void assert_pairs(int team, bool conclude)
{
    assert_int_equal(hear_of(team, conclude), MV2_PAIRED);
    assert_true(member.teams[team].paired);
    assert_int_equal(member.teams[team].announcement.key, team);
}

static const int orders[][TEAMS] = {{A, B, C}, {A, C, B}, {B, A, C},
                                    {B, C, A}, {C, A, B}, {C, B, A}};
enum { ORDERS = sizeof orders / sizeof *orders };

/* Every order of use on both ranks, once all teams exist. */
static void pair_in_every_order_of_use(const int *member_creates, uint32_t member_shift)
{
    for (int uses = 0; uses < ORDERS * ORDERS; uses++) {
        const int *leader_uses = orders[uses / ORDERS];
        reset(NULL);
        for (int turn = 0; turn < TEAMS; turn++) {
            create(&leader, turn, 3 + (uint32_t)turn);
            create(&member, member_creates[turn],
                   3 + (uint32_t)member_creates[turn] + member_shift);
        }
        for (int turn = 0; turn < TEAMS; turn++) {
            use(&leader, leader_uses[turn]);
            use(&member, orders[uses % ORDERS][turn]);
        }
        for (int turn = 0; turn < TEAMS; turn++) {
            assert_pairs(leader_uses[turn], member_shift != 0);
        }
    }
}

static void equal_ids_decide_whatever_the_order_of_creation(void **state)
{
    (void)state;
    for (int order = 0; order < ORDERS; order++) {
        pair_in_every_order_of_use(orders[order], 0);
    }
}

static void shifted_ids_pair_by_order_of_creation(void **state)
{
    (void)state;
    pair_in_every_order_of_use(orders[0], 1);
    pair_in_every_order_of_use(orders[0], 10);
}

static void a_member_that_lags_waits_for_its_team(void **state)
{
    (void)state;
    create(&leader, A, 3);
    create(&leader, B, 4);
    use(&leader, A);
    create(&member, B, 4);
    use(&member, B);
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    create(&member, A, 3);
    assert_int_equal(hear_of(A, true), MV2_NOT_YET); /* However long its thread takes. */
    use(&member, A);
    assert_pairs(A, false);
}

static void a_leader_that_lags_is_understood(void **state)
{
    (void)state;
    create(&leader, A, 3);
    use(&leader, A);
    create(&member, B, 4);
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    create(&member, A, 3);
    use(&member, A);
    assert_pairs(A, false);
}

static void teams_that_were_crossed_are_found_out(void **state)
{
    (void)state;
    create(&leader, A, 3);
    use(&leader, A);
    create(&member, B, 4);
    use(&member, B);
    assert_int_equal(hear_of(A, false), MV2_IDS_DIFFER);
    assert_int_equal(hear_of(A, true), MV2_PAIRED);

    create(&leader, B, 4);
    use(&leader, B);
    create(&member, A, 3);
    use(&member, A);
    assert_int_equal(hear_of(B, true), MV2_AMBIGUOUS);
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
    mv2_ledger_remove(&leader.ledger, &leader.teams[A]);
    create(&leader, B, 3);
    use(&leader, B);

    create(&member, A, 3);
    assert_int_equal(hear_of(B, true), MV2_NOT_YET);
    mv2_ledger_remove(&member.ledger, &member.teams[A]);
    create(&member, B, 3);
    use(&member, B);
    assert_pairs(B, false);
}

static void a_team_that_timed_out_leaves_nothing_to_its_heir(void **state)
{
    (void)state;
    create(&member, A, 3);
    use(&member, A);
    mv2_ledger_remove(&member.ledger, &member.teams[A]);
    create(&member, B, 3);
    use(&member, B);

    for (int team = A; team <= B; team++) {
        create(&leader, team, 3);
        use(&leader, team);
    }
    assert_int_equal(hear_of(A, true), MV2_NOT_YET);
    assert_pairs(B, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_ids_decide_whatever_the_order_of_creation),
        cmocka_unit_test(shifted_ids_pair_by_order_of_creation),
        cmocka_unit_test_setup(a_member_that_lags_waits_for_its_team, reset),
        cmocka_unit_test_setup(a_leader_that_lags_is_understood, reset),
        cmocka_unit_test_setup(teams_that_were_crossed_are_found_out, reset),
        cmocka_unit_test_setup(agreed_ids_are_never_overruled, reset),
        cmocka_unit_test_setup(agreed_ids_pair_in_order_and_leave_no_census, reset),
        cmocka_unit_test_setup(a_team_that_timed_out_leaves_nothing_to_its_heir, reset),
        cmocka_unit_test_setup(a_reused_id_is_a_new_team, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
