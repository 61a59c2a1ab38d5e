/* One call of SimGrid's own MPI, under the costs that a replay pays. */
#ifndef MV2_TOOLS_SIM_SMPI_CALL_H
#define MV2_TOOLS_SIM_SMPI_CALL_H

#include "base/error.h"
#include "tools/sim/outcome.h"

typedef struct mv2_smpi_call {
    const char *name;       /* a selector, or one of SimGrid's algorithms for the collective */
    const char *collective; /* by its name */
    uint32_t ranks, root;
    const uint32_t *node_of;
    uint64_t bytes, element; /* as in mv2_trial_t */
} mv2_smpi_call_t;

/* On a machine that was loaded for MPI. */
mv2_outcome_t mv2_smpi_call_run(const mv2_smpi_call_t *smpi_call, const mv2_costs_t *costs,
                                mv2_error_t *error);

#endif
