/* A plan that is bound to a call's counts is the one that would have been built, and so is proven.
 */
#include <stdlib.h>

#include "algos/binding.h"
#include "base/numbers.h"
#include "sample.h"
#include "tools/trial.h"

static unsigned compared[MV2_COLLECTIVE_COUNT];

static void expect_same_span(mv2_span_t a, mv2_span_t b)
{
    assert_int_equal(a.length, b.length);
    assert_true(a.length == 0 || mv2_same_place(a, b));
}

static void expect_same_plan(const mv2_plan_t *bound, const mv2_plan_t *built)
{
    assert_int_equal(bound->lane_count, built->lane_count);
    assert_int_equal(bound->scratch_bytes, built->scratch_bytes);
    assert_int_equal(bound->step_count, built->step_count);
    for (uint32_t index = 0; index < built->step_count; index++) {
        const mv2_step_t *a = &bound->steps[index], *b = &built->steps[index];
        assert_int_equal(a->op, b->op);
        assert_int_equal(a->peer, b->peer);
        assert_true(a->busy == b->busy && a->fans == b->fans && a->sends_follow == b->sends_follow);
        expect_same_span(a->target, b->target);
        expect_same_span(a->source, b->source);
    }
}

static mv2_request_t request_of(mv2_trial_t *trial, mv2_rank_t rank)
{
    mv2_request_t request;
    mv2_trial_conjecture(trial).request(trial, rank, &request);
    return request;
}

/* The unbound plan is made for the counts of `earlier`. */
static void compare_rank(mv2_trial_t *earlier, mv2_trial_t *trial, mv2_rank_t rank)
{
    const mv2_request_t first = request_of(earlier, rank), request = request_of(trial, rank);
    const mv2_call_t call = mv2_trial_call(trial, rank);
    if (!mv2_choice_fits(&trial->choice, trial->topology, &call) ||
        !mv2_choice_can_bind(&trial->choice, &call, trial->topology->size)) {
        return;
    }
    mv2_builder_t builder = {0};
    mv2_error_t error = {0};
    const char *refusal;
    mv2_choice_build_unbound(&builder, &trial->choice, trial->topology, rank, &first);
    mv2_plan_t *unbound = mv2_builder_finish(&builder, &refusal);
    mv2_plan_t *built = mv2_trial_plan(trial, rank, &error);
    mv2_plan_t *bound = unbound != NULL ? malloc(mv2_plan_bytes(unbound)) : NULL;

    if (bound != NULL && built != NULL) {
        mv2_plan_bind(bound, unbound, &request, &call);
        expect_same_plan(bound, built);
        compared[trial->collective]++;
    } else {
        fail_msg("%s has no plan", trial->choice.algorithm->name);
    }
    mv2_builder_release(&builder);
    free(unbound);
    free(built);
    free(bound);
}

static void compare_choice(mv2_collective_t collective, const mv2_algorithm_t *algorithm)
{
    static const uint64_t sizes[] = {3, 200, 20000, 600000};
    const mv2_collective_traits_t *traits = &mv2_collectives[collective];

    for (uint64_t seed = 0; seed < 360; seed++) {
        const mv2_rank_t ranks = 1 + (mv2_rank_t)(seed % 9);
        mv2_topology_t *topology = mv2_topology_placed(ranks, 3, MV2_PLACE_CYCLIC);
        mv2_trial_t trial = {.topology = topology,
                             .collective = collective,
                             .root = traits->rooted ? (mv2_rank_t)(seed / 7 % ranks) : 0,
                             .bytes = sizes[seed % 4],
                             .element = 1,
                             .in_place = traits->has_in_place && seed % 5 == 0,
                             .commutative = true,
                             .spread = seed % 7 == 0 || traits->reduces ? MV2_EVEN : MV2_SCATTERED,
                             .seed = seed,
                             .choice = {.algorithm = algorithm},
                             .shape.seed = seed / 9};
        mv2_trial_t earlier = trial;
        earlier.seed += 1000;
        assert_true(mv2_trial_start(&trial) && mv2_trial_start(&earlier));
        for (mv2_rank_t rank = 0; rank < ranks; rank++) {
            compare_rank(&earlier, &trial, rank);
        }
        mv2_trial_release(&trial);
        mv2_trial_release(&earlier);
        free(topology);
    }
}

static void bound_plans_are_those_that_would_be_built(void **state)
{
    (void)state;
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        for (size_t index = 0; index < mv2_algorithm_count(collective); index++) {
            if (mv2_algorithm_at(collective, index)->whole_blocks) {
                compare_choice(collective, mv2_algorithm_at(collective, index));
            }
        }
        assert_int_equal(compared[collective] > 100, mv2_collectives[collective].varying);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bound_plans_are_those_that_would_be_built)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
