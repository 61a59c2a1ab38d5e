#include "tools/tune/verdict.h"

#include <math.h>

#include "tools/harness/rules.h"

/* Two contexts that run the same plan differ by a few percent, as their memory lies elsewhere. */
static const double LEAST_GAIN = 0.04;

/* A choice carries on from the next smaller size if it is this close to the best: fewer rules. */
static const double TIE = 1.02;

static const mv2_ratio_t unmeasured = {INFINITY, INFINITY};

/* Ranks must agree among equals, which qsort() does not promise. */
static void sort_by_time(mv2_cell_t *cell)
{
    mv2_candidate_t *all = cell->candidates;
    for (size_t next = 1; next < cell->candidate_count; next++) {
        const mv2_candidate_t moving = all[next];
        size_t place = next;
        for (; place > 0 && all[place - 1].ratio.value > moving.ratio.value; place--) {
            all[place] = all[place - 1];
        }
        all[place] = moving;
    }
}

void mv2_pick_finalists(mv2_cells_t *cells)
{
    for (mv2_cell_t *cell = cells->items; cell < cells->items + cells->count; cell++) {
        size_t count = 0;
        sort_by_time(cell);
        while (count < MV2_FINALISTS && count < cell->candidate_count &&
               isfinite(cell->candidates[count].ratio.value)) {
            cell->candidates[count++].ratio = unmeasured;
        }
        cell->candidate_count = count;
    }
}

/* NULL if none is clearly faster than the choice before. */
static const mv2_candidate_t *winner_of(const mv2_cell_t *cell, const mv2_choice_t *neighbour)
{
    const mv2_candidate_t *best = NULL;
    for (size_t index = 0; index < cell->candidate_count; index++) {
        const mv2_candidate_t *candidate = &cell->candidates[index];
        if (candidate->ratio.value + candidate->ratio.noise > 1 - LEAST_GAIN) {
            continue;
        }
        best = best != NULL ? best : candidate;
        if (neighbour != NULL && mv2_same_choice(&candidate->choice, neighbour) &&
            candidate->ratio.value <= best->ratio.value * TIE) {
            return candidate;
        }
    }
    return best;
}

void mv2_pick_winners(mv2_cells_t *cells)
{
    for (mv2_cell_t *cell = cells->items; cell < cells->items + cells->count; cell++) {
        const bool follows =
            cell > cells->items && cell[-1].exercise.collective == cell->exercise.collective;
        sort_by_time(cell);
        const mv2_candidate_t *winner = winner_of(cell, follows ? &cell[-1].after : NULL);
        cell->decided = cell->candidate_count > 0 && isfinite(cell->candidates[0].ratio.noise);
        cell->candidate_count = winner != NULL;
        if (winner != NULL) {
            cell->after = winner->choice;
            cell->speedup = 1 / winner->ratio.value;
            cell->candidates[0] = (mv2_candidate_t){cell->after, unmeasured};
        }
    }
}

void mv2_confirm_winners(mv2_cells_t *cells)
{
    for (mv2_cell_t *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (cell->candidate_count == 0 || !isfinite(cell->candidates->ratio.value)) {
            continue;
        }
        cell->speedup = 1 / cell->candidates->ratio.value;
        if (cell->candidates->ratio.value > 1 - LEAST_GAIN / 2) {
            cell->after = cell->before;
        }
    }
}
