#include "select/fit.h"

static mv2_choice_t flat_choice(const mv2_algorithm_t *algorithm)
{
    return (mv2_choice_t){
        .algorithm = algorithm, .radix = algorithm->radix, .segment = algorithm->segment};
}

/* The registry has one for every collective that has a two-level form. */
static const mv2_algorithm_t *first_among_leaders(mv2_collective_t collective)
{
    size_t index = 0;
    while (!(mv2_algorithm_at(collective, index)->roles & MV2_ROLE_LEADERS)) {
        index++;
    }
    return mv2_algorithm_at(collective, index);
}

void mv2_choice_set_intra(mv2_choice_t *choice, const mv2_algorithm_t *intra)
{
    choice->two_level = true;
    choice->intra = intra;
    choice->intra_radix = intra->radix;
}

void mv2_choice_set_default_intra(mv2_choice_t *choice, mv2_collective_t collective)
{
    const char *name = mv2_two_level_of(collective)->default_intra;
    mv2_choice_set_intra(choice, mv2_algorithm_named(collective, name));
}

mv2_choice_t mv2_choice_of(mv2_collective_t collective, const mv2_algorithm_t *algorithm)
{
    mv2_choice_t choice = flat_choice(algorithm);
    if (algorithm->roles == MV2_ROLE_INTRA) {
        choice = flat_choice(first_among_leaders(collective));
        mv2_choice_set_intra(&choice, algorithm);
    } else if (!(algorithm->roles & MV2_ROLE_FLAT)) {
        mv2_choice_set_default_intra(&choice, collective);
    }
    return choice;
}

void mv2_decision_note(mv2_decision_t *decision, const char *wanted, const char *taken,
                       const char *need)
{
    if (decision->substitution_count < MV2_MAX_SUBSTITUTIONS) {
        decision->substitutions[decision->substitution_count++] =
            (mv2_substitution_t){.wanted = wanted, .taken = taken, .reason = need};
    }
}

static const char *first_need_text(unsigned needs)
{
    return mv2_need_text((mv2_need_t)(needs & -needs));
}

/* Each of the next three makes one substitution if its part of the choice needs one. */

static bool replace_form(mv2_decision_t *decision, const mv2_topology_t *topology,
                         const mv2_call_t *call)
{
    if (!decision->choice.two_level) {
        return false;
    }
    const mv2_two_level_t *form = mv2_two_level_of(call->collective);
    const unsigned unmet = mv2_unmet_needs(form->needs, topology->size, topology, call);
    if (unmet == 0) {
        return false;
    }
    mv2_decision_note(decision, "two-level", form->substitute, first_need_text(unmet));
    decision->choice = flat_choice(mv2_algorithm_named(call->collective, form->substitute));
    return true;
}

static bool replace_algorithm(mv2_decision_t *decision, const mv2_topology_t *topology,
                              const mv2_call_t *call)
{
    const mv2_choice_t old = decision->choice;
    const mv2_rank_t members = old.two_level ? topology->nodes : topology->size;
    const unsigned unmet = mv2_unmet_needs(old.algorithm->needs, members, topology, call);
    if (unmet == 0) {
        return false;
    }
    const mv2_algorithm_t *taken = mv2_algorithm_named(call->collective, old.algorithm->substitute);
    mv2_decision_note(decision, old.algorithm->name, taken->name, first_need_text(unmet));
    decision->choice = mv2_choice_of(call->collective, taken);
    if (old.two_level && (taken->roles & MV2_ROLE_LEADERS)) {
        mv2_choice_set_intra(&decision->choice, old.intra);
        decision->choice.intra_radix = old.intra_radix;
    }
    return true;
}

static bool replace_intra(mv2_decision_t *decision, const mv2_topology_t *topology,
                          const mv2_call_t *call)
{
    if (!decision->choice.two_level) {
        return false;
    }
    const mv2_algorithm_t *old = decision->choice.intra;
    const unsigned unmet = mv2_unmet_needs(old->needs, topology->max_ppn, topology, call);
    if (unmet == 0) {
        return false;
    }
    mv2_decision_note(decision, old->name, old->substitute, first_need_text(unmet));
    mv2_choice_set_intra(&decision->choice, mv2_algorithm_named(call->collective, old->substitute));
    return true;
}

void mv2_decision_fit(mv2_decision_t *decision, const mv2_topology_t *topology,
                      const mv2_call_t *call)
{
    while (replace_form(decision, topology, call) || replace_algorithm(decision, topology, call) ||
           replace_intra(decision, topology, call)) {
        /* A substitute may have needs of its own. */
    }
}
