/* Sums the ranks' summaries up a tree, over mv2's own transports: unlike a front end's
 * allgather, they can give up on a rank that never comes. */
#ifndef MV2_CORE_REPORT_GATHER_H
#define MV2_CORE_REPORT_GATHER_H

#include "core/context.h"

enum { MV2_GATHER_RADIX = 4 };

/* Leaves rank 0's `summary` with all that have come within `patience` seconds. UCX may use it, and
 * the `inbox` of MV2_GATHER_RADIX more, until it is closed. */
void mv2_summary_gather(mv2_context_t *context, mv2_summary_t *summary, mv2_summary_t *inbox,
                        double patience);

#endif
