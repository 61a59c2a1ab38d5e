/* Calls that ranks have given up, and the messages that those have left behind. */
#ifndef MV2_TRANSPORT_UCX_GIVEN_UP_H
#define MV2_TRANSPORT_UCX_GIVEN_UP_H

#include "transport/ucx/net.h"

/* Tells the peer, after all that this rank has sent it for the call. */
void mv2_net_give_up(mv2_net_t *net, mv2_endpoint_t *endpoint, uint64_t own_nonce, uint64_t call);

/* The next such notice that has come, or NULL. It is valid until the next call. */
const mv2_call_notice_t *mv2_net_hear_given_up(mv2_net_t *net, uint64_t own_nonce);

/* Whether the call is among the latest of which this rank has told or heard. */
bool mv2_net_is_given_up(const mv2_net_t *net, uint64_t call);

/* Finds the first message that no receive has taken, and whose tag has these bits under `mask`. */
bool mv2_net_probe(mv2_net_t *net, uint64_t bits, uint64_t mask, uint64_t *tag);

/* Drops all such messages, which ends their sends. */
void mv2_net_drop(mv2_net_t *net, uint64_t bits, uint64_t mask);

#endif
