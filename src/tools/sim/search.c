#include "tools/sim/search.h"

#include <math.h>

#include "base/numbers.h"
#include "tools/harness/memory.h"
#include "tools/harness/rules.h"

/* A model cannot tell choices apart that are closer than this. */
static const double LEAST_GAIN = 1.05;

/* A candidate is followed until it is this far behind the fastest so far. */
static const double SIGHT = 1.25;

static mv2_outcome_t try_choice(mv2_search_t *search, const mv2_cell_t *cell,
                                const mv2_choice_t *choice, mv2_time_t horizon, mv2_error_t *error)
{
    mv2_trial_t trial = {.topology = search->topology,
                         .collective = cell->exercise.collective,
                         .bytes = cell->bytes,
                         .element = cell->exercise.type->bytes,
                         .commutative = true,
                         .choice = *choice};
    mv2_error_t fault = {0};
    mv2_needed(mv2_trial_start(&trial) ? &trial : NULL);
    const mv2_outcome_t outcome = mv2_simulator_replay(search->simulator, &trial, horizon, &fault);
    mv2_trial_release(&trial);

    search->too_costly += outcome.ending == MV2_TOO_COSTLY;
    if (outcome.ending < MV2_TOO_COSTLY) {
        mv2_fail(error, "%s by %s: %s", mv2_collectives[trial.collective].name,
                 mv2_choice_text(choice).text, fault.text);
    }
    if (search->json != NULL && outcome.ending != MV2_OVERTAKEN) {
        mv2_json_object(search->json, NULL);
        mv2_json_text(search->json, "collective", mv2_collectives[trial.collective].name);
        mv2_json_number(search->json, "bytes", cell->bytes);
        mv2_json_text(search->json, "choice", mv2_choice_text(choice).text);
        mv2_json_real(search->json, "time_us",
                      outcome.ending == MV2_SIMULATED ? (double)outcome.time / 1000 : NAN);
        mv2_json_end(search->json);
    }
    return outcome;
}

/* The winner of the size below goes first: it probably shortens all others' races. */
static bool put_first(mv2_cell_t *cell, const mv2_choice_t *choice)
{
    for (size_t index = 0; index < cell->candidate_count; index++) {
        const mv2_candidate_t found = cell->candidates[index];
        if (mv2_same_choice(&found.choice, choice)) {
            cell->candidates[index] = cell->candidates[0];
            cell->candidates[0] = found;
            return true;
        }
    }
    return false;
}

/* Among near equals, the old choice stands, or else that of the size below: fewer rules. */
static void crown(mv2_cell_t *cell, size_t fastest, bool first_is_steady)
{
    const double best = cell->candidates[fastest].ratio.value;
    if (best * LEAST_GAIN > 1) {
        return;
    }
    const bool steady = first_is_steady && cell->candidates->ratio.value < best * LEAST_GAIN;
    cell->candidates[0] = cell->candidates[steady ? 0 : fastest];
    cell->candidate_count = 1;
    cell->after = cell->candidates->choice;
    cell->speedup = 1 / cell->candidates->ratio.value;
}

bool mv2_search_decide(mv2_search_t *search, mv2_cell_t *cell, const mv2_cell_t *smaller,
                       mv2_error_t *error)
{
    const mv2_outcome_t old = try_choice(search, cell, &cell->before, MV2_NEVER, error);
    const bool first_is_steady = smaller != NULL && put_first(cell, &smaller->after);
    mv2_time_t best = old.time;
    size_t fastest = SIZE_MAX;

    cell->decided = old.ending == MV2_SIMULATED;
    for (size_t index = 0; cell->decided && index < cell->candidate_count && !mv2_failed(error);
         index++) {
        mv2_candidate_t *candidate = &cell->candidates[index];
        const mv2_outcome_t outcome =
            try_choice(search, cell, &candidate->choice, (mv2_time_t)((double)best * SIGHT), error);
        if (outcome.ending == MV2_SIMULATED) {
            candidate->ratio = (mv2_ratio_t){(double)outcome.time / (double)old.time, 0};
            fastest = outcome.time < best ? index : fastest;
            best = mv2_min(best, outcome.time);
        }
    }
    if (fastest != SIZE_MAX) {
        crown(cell, fastest, first_is_steady);
    }
    return !mv2_failed(error);
}
