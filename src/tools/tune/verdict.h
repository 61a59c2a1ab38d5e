/* From measured candidates to choices. */
#ifndef MV2_TOOLS_TUNE_VERDICT_H
#define MV2_TOOLS_TUNE_VERDICT_H

#include "tools/tune/cells.h"

enum { MV2_FINALISTS = 4 };

/* Keeps each cell's fastest candidates, and forgets their ratios: the best of many figures is
 * partly luck, so the finalists are measured afresh. */
void mv2_pick_finalists(mv2_cells_t *cells);

/* Files and forgets the ratios of one leg of the final. One from too few rounds does not count. */
void mv2_score_leg(mv2_cells_t *cells);

/* Sets each cell's `after`, by the medians of the legs. A changed cell keeps that choice as its one
 * candidate, unmeasured again. */
void mv2_pick_winners(mv2_cells_t *cells);

/* Takes back a change unless the final or the new measurement shows a gain beyond the noise, and
 * the other does not deny it. */
void mv2_confirm_winners(mv2_cells_t *cells);

#endif
