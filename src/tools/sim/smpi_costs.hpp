/* Makes SimGrid's MPI pay the costs of costs.h. By itself it copies and reduces for nothing, and
 * treats a node's shared memory as one more link. */
#ifndef MV2_TOOLS_SIM_SMPI_COSTS_HPP
#define MV2_TOOLS_SIM_SMPI_COSTS_HPP

#include <smpi/smpi.h>

extern "C" {
#include "tools/sim/outcome.h"
}

/* From here on, messages between nodes are counted in `outcome`. */
void mv2_smpi_costs_install(const mv2_costs_t *costs, mv2_outcome_t *outcome);

/* Finds a communicator's nodes and leaders, as a selector does on first use. Collective. */
void mv2_survey_nodes(MPI_Comm comm);

/* How often a rank has done that, for any communicator. */
uint64_t mv2_surveys_begun();

#endif
