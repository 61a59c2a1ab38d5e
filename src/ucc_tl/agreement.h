/* What the ranks of a context settle together, once: that they are set up alike, who shares a
 * node, and how each pair talks. */
#ifndef MV2_UCC_TL_AGREEMENT_H
#define MV2_UCC_TL_AGREEMENT_H

#include "ucc_tl/context.h"

/* Collective and blocking. It fails on all ranks alike, after one of them has said why. Without an
 * out-of-band channel to all ranks there is nothing to settle, and everything goes over UCX. */
ucc_status_t mv2_agree(mv2_context_t *context);

#endif
