#include "tools/tune/cells.h"

#include "base/numbers.h"
#include "select/fit.h"
#include "tools/harness/memory.h"

/* One rule serves all sizes of a collective that is not `sized`, so it is timed at one. */
static const mv2_sizes_t unsized_block = {4 * MV2_KIB, 4 * MV2_KIB};

static const uint32_t radices[] = {2, 4, 8};
static const uint64_t segments[] = {8 * MV2_KIB, 32 * MV2_KIB, 128 * MV2_KIB, 512 * MV2_KIB};

static void consider(mv2_cell_t *cell, const mv2_topology_t *topology, mv2_choice_t choice)
{
    bool known = mv2_same_choice(&choice, &cell->before);
    for (size_t index = 0; index < cell->candidate_count && !known; index++) {
        known = mv2_same_choice(&choice, &cell->candidates[index].choice);
    }
    if (!known && mv2_exercise_allows(&cell->exercise, topology, &choice)) {
        cell->candidates = mv2_needed(
            realloc(cell->candidates, (cell->candidate_count + 1) * sizeof *cell->candidates));
        cell->candidates[cell->candidate_count++] =
            (mv2_candidate_t){.choice = choice, .ratio = MV2_UNMEASURED};
    }
}

/* Whether a parameter that is `usual` by default makes another plan as `value`. All values from
 * `whole` on make the same one: a flat tree, or a single segment. */
static bool makes_a_difference(uint64_t value, uint64_t usual, uint64_t whole)
{
    return usual != 0 && mv2_min(value, whole) != mv2_min(usual, whole) && value < 4 * whole;
}

static void vary_segment(mv2_cell_t *cell, const mv2_topology_t *topology, mv2_choice_t choice)
{
    consider(cell, topology, choice);
    for (size_t index = 0; index < MV2_COUNT_OF(segments); index++) {
        choice.segment = segments[index];
        if (makes_a_difference(choice.segment, choice.algorithm->segment, cell->bytes)) {
            consider(cell, topology, choice);
        }
    }
}

static void vary(mv2_cell_t *cell, const mv2_topology_t *topology, mv2_choice_t usual)
{
    const mv2_rank_t members = usual.two_level ? topology->nodes : topology->size;
    vary_segment(cell, topology, usual);
    for (size_t index = 0; index < MV2_COUNT_OF(radices); index++) {
        mv2_choice_t choice = usual;
        choice.radix = radices[index];
        if (members > 2 && makes_a_difference(choice.radix, usual.radix, members)) {
            vary_segment(cell, topology, choice);
        }
        choice = usual;
        choice.intra_radix = radices[index];
        if (makes_a_difference(choice.intra_radix, usual.intra_radix, topology->max_ppn)) {
            consider(cell, topology, choice);
        }
    }
}

typedef void visit_fn(mv2_cell_t *cell, const mv2_topology_t *topology, mv2_choice_t choice);

/* Each algorithm as its name alone means it, and where there are two levels, each pair. */
static void visit_algorithms(mv2_cell_t *cell, const mv2_topology_t *topology, visit_fn *visit)
{
    const mv2_collective_t collective = cell->exercise.collective;
    const size_t count = mv2_algorithm_count(collective);
    const bool has_two_levels = topology->nodes > 1 && topology->max_ppn > 1;

    for (size_t index = 0; index < count; index++) {
        visit(cell, topology, mv2_choice_of(collective, mv2_algorithm_at(collective, index)));
    }
    for (size_t pair = 0; has_two_levels && pair < count * count; pair++) {
        const mv2_algorithm_t *leaders = mv2_algorithm_at(collective, pair % count);
        const mv2_algorithm_t *intra = mv2_algorithm_at(collective, pair / count);
        if ((leaders->roles & MV2_ROLE_LEADERS) && (intra->roles & MV2_ROLE_INTRA)) {
            mv2_choice_t choice = mv2_choice_of(collective, leaders);
            mv2_choice_set_intra(&choice, intra);
            visit(cell, topology, choice);
        }
    }
}

static mv2_cell_t cell_of(const mv2_exercise_t *exercise, const mv2_topology_t *topology,
                          const mv2_tuning_t *before)
{
    mv2_cell_t cell = {.exercise = *exercise,
                       .bytes = mv2_exercise_bytes(exercise, topology->size),
                       .before = mv2_exercise_decide(exercise, topology, before).choice,
                       .speedup = 1};
    cell.after = cell.before;
    visit_algorithms(&cell, topology, consider);
    visit_algorithms(&cell, topology, vary);
    return cell;
}

mv2_cells_t mv2_cells_make(uint32_t collectives, mv2_sizes_t sizes, const mv2_topology_t *topology,
                           const mv2_tuning_t *before)
{
    const mv2_exercise_t model = {.type = mv2_datatypes, .operation = mv2_operators};
    mv2_cells_t cells = {.items = MV2_NEW(mv2_cell_t, MV2_COLLECTIVE_COUNT * MV2_MAX_SIZES)};

    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        if (!(collectives >> collective & 1) || mv2_algorithm_count(collective) < 2) {
            continue;
        }
        mv2_exercise_t exercises[MV2_MAX_SIZES];
        const mv2_sizes_t own_sizes = mv2_collectives[collective].sized ? sizes : unsized_block;
        const size_t count =
            mv2_exercises_of(model, collective, own_sizes, topology->size, exercises);
        for (size_t index = 0; index < count; index++) {
            cells.items[cells.count++] = cell_of(&exercises[index], topology, before);
        }
    }
    return cells;
}

bool mv2_cells_plan(mv2_cells_t *cells, uint32_t collectives, mv2_sizes_t sizes,
                    const mv2_topology_t *topology, mv2_rule_source_t before, mv2_error_t *error)
{
    mv2_rules_t rules;
    if (mv2_rules_open(&rules, before, error)) {
        *cells = mv2_cells_make(collectives, sizes, topology, rules.loaded);
    }
    mv2_rules_close(&rules);
    for (size_t index = 0; index < cells->count; index++) {
        if (cells->items[index].candidate_count > 0) {
            return true;
        }
    }
    return mv2_fail(error, "there is nothing to choose: those collectives have one algorithm each");
}

void mv2_cells_release(mv2_cells_t *cells)
{
    for (size_t index = 0; index < cells->count; index++) {
        free(cells->items[index].candidates);
    }
    free(cells->items);
}

bool mv2_cell_has_changed(const mv2_cell_t *cell)
{
    return !mv2_same_choice(&cell->before, &cell->after);
}
