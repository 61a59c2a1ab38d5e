/* What the ranks of a context settle together, once: that they are set up alike, who shares a
 * node, and how each pair talks. */
#ifndef MV2_CORE_BOOTSTRAP_BOOTSTRAP_H
#define MV2_CORE_BOOTSTRAP_BOOTSTRAP_H

#include "core/context.h"

/* Collective and blocking. It fails on all ranks alike, after one of them has said why. Without an
 * out-of-band channel to all ranks there is nothing to settle, and everything goes over UCX. */
mv2_status_t mv2_bootstrap(mv2_context_t *context, mv2_addresses_t job);

#endif
