/* Opens and closes a UCX worker of our own. */
#ifndef MV2_TRANSPORT_UCX_WORKER_H
#define MV2_TRANSPORT_UCX_WORKER_H

#include "transport/ucx/net.h"

typedef struct mv2_net_needs {
    size_t peers, ppn; /* estimates, or 0 */
    bool inside_node;  /* UCX is to carry the traffic inside a node too */
} mv2_net_needs_t;

/* `net` starts out zeroed, and must stay where it is until it is closed. A later fault that ends
 * all traffic goes to `failure`. While it is open, UCX's memory hooks leave errno alone. */
bool mv2_net_open(mv2_net_t *net, mv2_net_needs_t needs, mv2_error_t *failure, mv2_error_t *error);

/* Gives peers a few seconds to take what was sent, whether they are still there or not. */
void mv2_net_close(mv2_net_t *net);

#endif
