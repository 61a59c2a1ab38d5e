/* Finds the fastest choice for each of the tuner's cells, by simulation. */
#ifndef MV2_TOOLS_SIM_SEARCH_H
#define MV2_TOOLS_SIM_SEARCH_H

#include "base/json.h"
#include "tools/sim/simulator.h"
#include "tools/tune/cells.h"

typedef struct mv2_search {
    const mv2_simulator_t *simulator;
    const mv2_topology_t *topology;
    mv2_json_t *json;  /* if set, an open array that gets each cell's times */
    size_t too_costly; /* simulations that were given up */
} mv2_search_t;

/* Sets the cell's `after`, unless its old choice is too costly to simulate. `smaller` is the cell
 * of the size below, or NULL. */
bool mv2_search_decide(mv2_search_t *search, mv2_cell_t *cell, const mv2_cell_t *smaller,
                       mv2_error_t *error);

#endif
