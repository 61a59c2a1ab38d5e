/* The cells' choices as rules for the layout that they were measured on. */
#ifndef MV2_TOOLS_TUNE_SECTIONS_H
#define MV2_TOOLS_TUNE_SECTIONS_H

#include "tools/tune/cells.h"

/* By default these are tuned. The rule for the first size also covers the few below it. */
#define MV2_USUAL_SIZES ((mv2_sizes_t){8, 4 << 20})

/* `text` with a section for each collective that has a decided cell. `origin` says when and where.
 * Release with free(). */
char *mv2_with_sections(const char *text, const mv2_cells_t *cells, mv2_sizes_t sizes,
                        const mv2_topology_t *topology, const char *origin);

#endif
