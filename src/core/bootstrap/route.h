/* Tells the user what carries the job's traffic between nodes, and if something better lies
 * idle. Rank 0 speaks for the job, when it first connects to another node. */
#ifndef MV2_CORE_BOOTSTRAP_ROUTE_H
#define MV2_CORE_BOOTSTRAP_ROUTE_H

#include "core/context.h"

/* After the context's UCX is open. */
void mv2_route_watch(mv2_context_t *context);

#endif
