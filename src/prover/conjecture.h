/* What a proof is given, and what it reports besides its verdict. */
#ifndef MV2_PROVER_CONJECTURE_H
#define MV2_PROVER_CONJECTURE_H

#include "plan/builder.h"
#include "plan/call.h"

/* A call of a whole team, and the plans that claim to carry it out. */
typedef struct mv2_conjecture {
    const mv2_topology_t *topology;
    /* One rank's request. Its extents must stay valid until the proof ends. */
    void (*request)(void *context, mv2_rank_t rank, mv2_request_t *request);
    /* Writes one rank's plan. */
    void (*build)(void *context, mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call);
    void *context;
    /* Every sum pairs aligned runs of 1, 2, 4... ranks, with the lower on the left. */
    bool canonical;
} mv2_conjecture_t;

/* A publish counts as one message to each reader, and a signal as a message of no bytes. */
typedef struct mv2_cost {
    uint64_t rounds; /* the longest chain of messages of which each is sent after the last came */
    uint64_t messages, bytes;
    uint64_t network_messages, network_bytes; /* those between nodes */
    uint64_t scratch_bytes;                   /* of the rank that needs most */
} mv2_cost_t;

typedef struct mv2_message {
    uint32_t round; /* from 1 */
    mv2_rank_t sender, receiver;
    uint32_t lane;
    uint64_t bytes;
} mv2_message_t;

typedef struct mv2_observer {
    void (*message)(void *context, const mv2_message_t *message);
    void *context;
} mv2_observer_t;

#endif
