/* Short messages that belong to no call, and that nobody waits for. Each topic has a tag. */
#ifndef MV2_TRANSPORT_UCX_NOTICE_H
#define MV2_TRANSPORT_UCX_NOTICE_H

#include "transport/ucx/net.h"

/* Starts a send, if the peer can be reached, and counts it in `untold` until it has ended. `notice`
 * must outlive `net`. */
void mv2_notice_send(mv2_net_t *net, mv2_endpoint_t *endpoint, const char *topic,
                     const void *notice, size_t length);

/* True if one has come. For each topic, `*request` starts out NULL, and `notice` is the same at
 * each call and outlives `net`. */
bool mv2_notice_receive(mv2_net_t *net, const char *topic, ucs_status_ptr_t *request, void *notice,
                        size_t length);

#endif
