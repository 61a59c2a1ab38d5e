/* Where a process runs, in a form that it can hand to its peers. */
#ifndef MV2_TRANSPORT_MACHINE_HOST_H
#define MV2_TRANSPORT_MACHINE_HOST_H

#include <sched.h>
#include <stdint.h>

typedef struct mv2_host {
    uint64_t nonce;   /* random: names this process's context in the whole job */
    uint64_t machine; /* equal under one running kernel */
    uint64_t node;    /* equal if the user is too, and process ids mean the same */
    uint64_t nonce_address;
    int32_t pid;
    cpu_set_t cores;
} mv2_host_t;

/* `host` must stay where it is: peers read its nonce there. */
void mv2_host_describe(mv2_host_t *host);

#endif
