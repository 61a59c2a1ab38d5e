#include "tools/tune/verdict.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

/* Two contexts that run the same plan differ, as their memory lies elsewhere. */
static const double LEAST_GAIN = 0.04;

/* Candidates this close to a cell's fastest count as its equals, after the screening and the
 * final. */
static const double ROUGH_TIE = 1.15, TIE = 1.05;

static bool is_measured(mv2_ratio_t ratio)
{
    return isfinite(ratio.value);
}

static bool seems_to_gain(mv2_ratio_t ratio)
{
    return ratio.value <= 1 - LEAST_GAIN;
}

static bool gains_clearly(mv2_ratio_t ratio)
{
    return ratio.value + ratio.noise <= 1 - LEAST_GAIN;
}

/* Also sorts them by time. Ranks must agree among equals, which qsort() does not promise. */
static void keep_if(mv2_cell_t *cell, bool (*is_kept)(mv2_ratio_t))
{
    mv2_candidate_t *all = cell->candidates;
    size_t kept = 0;
    for (size_t next = 0; next < cell->candidate_count; next++) {
        const mv2_candidate_t moving = all[next];
        if (!is_kept(moving.ratio)) {
            continue;
        }
        size_t place = kept++;
        for (; place > 0 && all[place - 1].ratio.value > moving.ratio.value; place--) {
            all[place] = all[place - 1];
        }
        all[place] = moving;
    }
    cell->candidate_count = kept;
}

/* Those that are left will be measured afresh. */
static void narrow_to(mv2_cell_t *cell, size_t count)
{
    cell->candidate_count = mv2_min(cell->candidate_count, count);
    for (size_t index = 0; index < cell->candidate_count; index++) {
        cell->candidates[index].ratio = MV2_UNMEASURED;
    }
}

/* The choice's place among the cell's sorted candidates, if it ties with the first; else NULL. */
static mv2_candidate_t *tying(const mv2_cell_t *cell, const mv2_choice_t *choice, double tie)
{
    for (size_t index = 0; index < cell->candidate_count; index++) {
        mv2_candidate_t *candidate = &cell->candidates[index];
        if (candidate->ratio.value <= cell->candidates->ratio.value * tie &&
            mv2_same_choice(&candidate->choice, choice)) {
            return candidate;
        }
    }
    return NULL;
}

/* Of the cell's fastest, the one that stays among the fastest over the most sizes. */
static const mv2_candidate_t *longest_lasting(const mv2_cell_t *cell, const mv2_cell_t *end,
                                              double tie)
{
    const mv2_candidate_t *best = NULL;
    const mv2_cell_t *furthest = cell;
    for (size_t index = 0; index < cell->candidate_count; index++) {
        const mv2_cell_t *reach = cell;
        while (reach < end && reach->exercise.collective == cell->exercise.collective &&
               tying(reach, &cell->candidates[index].choice, tie) != NULL) {
            reach++;
        }
        if (reach > furthest) {
            furthest = reach;
            best = &cell->candidates[index];
        }
    }
    return best;
}

/* Puts first in each cell one of its fastest candidates, such that the fewest rules name them all.
 * Many algorithms do the same on a given layout, and noise would pick another at every size. */
static void put_steadiest_first(mv2_cells_t *cells, double tie)
{
    mv2_cell_t *const end = cells->items + cells->count;
    for (mv2_cell_t *cell = cells->items; cell < end; cell++) {
        const bool follows = cell > cells->items && cell[-1].candidate_count > 0 &&
                             cell[-1].exercise.collective == cell->exercise.collective;
        const mv2_candidate_t *pick =
            follows ? tying(cell, &cell[-1].candidates->choice, tie) : NULL;
        pick = pick != NULL ? pick : longest_lasting(cell, end, tie);
        if (pick != NULL) {
            const mv2_candidate_t moving = *pick;
            memmove(cell->candidates + 1, cell->candidates,
                    (size_t)(pick - cell->candidates) * sizeof moving);
            cell->candidates[0] = moving;
        }
    }
}

void mv2_pick_finalists(mv2_cells_t *cells)
{
    mv2_cell_t *const end = cells->items + cells->count;
    for (mv2_cell_t *cell = cells->items; cell < end; cell++) {
        keep_if(cell, is_measured);
    }
    put_steadiest_first(cells, ROUGH_TIE);
    for (mv2_cell_t *cell = cells->items; cell < end; cell++) {
        narrow_to(cell, MV2_FINALISTS);
    }
}

static void add_leg(mv2_candidate_t *candidate)
{
    size_t place = candidate->leg_count++;
    for (; place > 0 && candidate->legs[place - 1].value > candidate->ratio.value; place--) {
        candidate->legs[place] = candidate->legs[place - 1];
    }
    candidate->legs[place] = candidate->ratio;
}

void mv2_score_leg(mv2_cells_t *cells)
{
    for (mv2_cell_t *cell = cells->items; cell < cells->items + cells->count; cell++) {
        for (size_t index = 0; index < cell->candidate_count; index++) {
            mv2_candidate_t *candidate = &cell->candidates[index];
            if (isfinite(candidate->ratio.noise)) {
                add_leg(candidate);
            }
            candidate->ratio = MV2_UNMEASURED;
        }
    }
}

/* Of two legs, the slower counts. */
static void take_medians(mv2_cell_t *cell)
{
    for (size_t index = 0; index < cell->candidate_count; index++) {
        mv2_candidate_t *candidate = &cell->candidates[index];
        candidate->ratio =
            candidate->leg_count > 0 ? candidate->legs[candidate->leg_count / 2] : MV2_UNMEASURED;
    }
}

void mv2_pick_winners(mv2_cells_t *cells)
{
    mv2_cell_t *const end = cells->items + cells->count;
    for (mv2_cell_t *cell = cells->items; cell < end; cell++) {
        take_medians(cell);
        cell->decided = cell->candidate_count > 0 && is_measured(cell->candidates->ratio);
        keep_if(cell, seems_to_gain);
    }
    put_steadiest_first(cells, TIE);
    for (mv2_cell_t *cell = cells->items; cell < end; cell++) {
        if (cell->candidate_count > 0) {
            cell->after = cell->candidates->choice;
            cell->won_clearly = gains_clearly(cell->candidates->ratio);
            cell->speedup = 1 / cell->candidates->ratio.value;
        }
        narrow_to(cell, 1);
    }
}

void mv2_confirm_winners(mv2_cells_t *cells)
{
    for (mv2_cell_t *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (cell->candidate_count == 0) {
            continue;
        }
        const mv2_ratio_t check = cell->candidates->ratio;
        const bool refuted = is_measured(check) && check.value > 1 - LEAST_GAIN / 2;
        cell->speedup = is_measured(check) ? 1 / check.value : cell->speedup;
        if (refuted || !(cell->won_clearly || gains_clearly(check))) {
            cell->after = cell->before;
        }
    }
}
