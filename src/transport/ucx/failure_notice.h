/* What a rank whose traffic has ended tells its peers over UCX, so that they stop waiting. */
#ifndef MV2_TRANSPORT_UCX_FAILURE_NOTICE_H
#define MV2_TRANSPORT_UCX_FAILURE_NOTICE_H

#include "transport/ucx/net.h"

typedef struct mv2_failure_notice {
    uint64_t speaker;  /* its nonce */
    uint64_t audience; /* the digest of the members who have all been told */
    char cause[304];
} mv2_failure_notice_t;

/* Starts a send, if the peer can be reached. `word` must outlive `net`. */
void mv2_net_tell(mv2_net_t *net, mv2_endpoint_t *endpoint, const mv2_failure_notice_t *word);

/* Waits for those sends, but no longer than a second. */
void mv2_net_finish_telling(mv2_net_t *net);

/* True if one has come. `word` must be the same at each call, and outlive `net`. */
bool mv2_net_hear(mv2_net_t *net, mv2_failure_notice_t *word);

#endif
