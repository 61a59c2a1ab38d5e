/* Scan and exscan share their algorithms. A member's prefix is the sum of the members below it, and
 * in a scan of itself too. The last member of an exscan never reads its input. */
#ifndef MV2_ALGOS_SCAN_PREFIX_H
#define MV2_ALGOS_SCAN_PREFIX_H

#include "algos/hierarchy/stage.h"

static inline bool mv2_is_inclusive(const mv2_call_t *call)
{
    return call->collective == MV2_SCAN;
}

mv2_build_stage_t mv2_scan_chain;

#endif
