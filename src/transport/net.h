/* Messages over UCX, on a worker of our own. Only closing waits; the caller does any locking. */
#ifndef MV2_TRANSPORT_NET_H
#define MV2_TRANSPORT_NET_H

#include <ucp/api/ucp.h>

#include "base/error.h"
#include "transport/transfer.h"

/* Starts out zeroed but for its first two fields, and connects on first use. */
typedef struct mv2_endpoint {
    const void *address;
    bool same_machine;
    ucp_ep_h handle;
    ucs_status_ptr_t closing;
    struct mv2_endpoint *next;
} mv2_endpoint_t;

typedef struct mv2_net {
    uint32_t outstanding; /* transfers that have not ended */
    bool used;
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_address_t *address;
    size_t address_length;
    mv2_endpoint_t *connected;
    mv2_error_t *failure;
} mv2_net_t;

/* `peers` and `ppn` are estimates, or 0. A later fault that ends all traffic goes to `failure`. */
bool mv2_net_open(mv2_net_t *net, size_t peers, size_t ppn, mv2_error_t *failure,
                  mv2_error_t *error);

/* Gives peers a few seconds to take what was sent, whether they are still there or not. */
void mv2_net_close(mv2_net_t *net);

/* A receive names no endpoint, so the tag must tell senders apart. Neither combines. */
void mv2_net_send(mv2_net_t *net, mv2_endpoint_t *endpoint, mv2_transfer_t *transfer);
void mv2_net_receive(mv2_net_t *net, mv2_transfer_t *transfer);

/* Cancels what UCX can: a receive that has not matched yet. The transfer must itself stay. */
void mv2_net_abandon(mv2_net_t *net, mv2_transfer_t *transfer);

/* True if anything moved. Over TCP this is a system call. */
static inline bool mv2_net_progress(mv2_net_t *net)
{
    return ucp_worker_progress(net->worker) != 0;
}

#endif
