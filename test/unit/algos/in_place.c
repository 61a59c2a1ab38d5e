/* MPI lets some ranks make a scan or a reduce-scatter in place, and others not. */
#include <stdlib.h>

#include "sample.h"
#include "tools/trial.h"

static unsigned proofs;

static void mixed_request(void *context, mv2_rank_t rank, mv2_request_t *request)
{
    mv2_trial_t *trial = context;
    mv2_trial_conjecture(trial).request(trial, rank, request);
    request->in_place = trial->seed >> rank & 1;
}

static void prove_mixed(sample_t sample)
{
    static const uint64_t patterns[] = {0x55, 0x6a, 0x33, 0x4c};
    const bool varies = sample.collective == MV2_REDUCE_SCATTERV;
    if (!mv2_is_scan(sample.collective) && sample.collective != MV2_REDUCE_SCATTER && !varies) {
        return;
    }
    for (unsigned turn = 0; turn < 12; turn++) {
        const mv2_rank_t ranks = 2 + turn % 3 * 2 + turn / 6 * 2;
        mv2_topology_t *topology = mv2_topology_placed(ranks, 2, MV2_PLACE_BLOCK);
        mv2_trial_t trial = {.topology = topology,
                             .collective = sample.collective,
                             .bytes = (uint64_t)ranks * (turn % 2 == 0 ? 24 : 360000),
                             .element = 12,
                             .commutative = true,
                             .spread = varies ? MV2_UNEVEN : MV2_EVEN,
                             .seed = patterns[turn % 4],
                             .choice = sample.choice};
        assert_true(mv2_trial_start(&trial));
        const mv2_call_t call = mv2_trial_call(&trial, 0);
        mv2_conjecture_t conjecture = mv2_trial_conjecture(&trial);
        mv2_cost_t cost;
        mv2_error_t error = {0};

        conjecture.request = mixed_request;
        if (mv2_choice_fits(&trial.choice, topology, &call)) {
            proofs++;
            if (!mv2_prove(&conjecture, &cost, &error)) {
                fail_msg("%s:%s on %u ranks: %s", mv2_collectives[sample.collective].name,
                         sample.choice.algorithm->name, ranks, error.text);
            }
        }
        mv2_trial_release(&trial);
        free(topology);
    }
}

static void plans_in_place_fit_those_that_are_not(void **state)
{
    (void)state;
    sample_each_choice(prove_mixed);
    assert_true(proofs > 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_in_place_fit_those_that_are_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
