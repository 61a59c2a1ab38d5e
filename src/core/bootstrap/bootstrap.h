/* What the ranks of a context settle together, once: that they are set up alike, who shares a
 * node, and how each pair talks. */
#ifndef MV2_CORE_BOOTSTRAP_BOOTSTRAP_H
#define MV2_CORE_BOOTSTRAP_BOOTSTRAP_H

#include "core/context.h"

/* As mv2_context_connect(). If it fails, one of the ranks has said why. */
mv2_status_t mv2_bootstrap(mv2_context_t *context, mv2_addresses_t job);

#endif
