/* What MPI says that a call moves: which blocks there are, what they hold, and who gets them. */
#ifndef MV2_TEST_MPI_TRAFFIC_H
#define MV2_TEST_MPI_TRAFFIC_H

#include "mpi/call.h"

typedef struct {
    const type_t *type;
    int count;
} signature_t;

/* The links of this rank. Without a topology, link i leads to rank i or to nobody. */
links_t traffic_out(const call_t *call);
links_t traffic_in(const call_t *call);

/* Of a block of a rank's source. */
signature_t traffic_signature(const call_t *call, int from, int block);

/* Whether no rank sends a byte. */
bool traffic_is_empty(const call_t *call);

/* These give packed elements, for the caller to free. */
char *traffic_block(const call_t *call, int from, int block);

/* One block for each link of traffic_in(), or NULL where it comes from nobody. */
void traffic_receive(const call_t *call, char *blocks[MAX_BLOCKS]);

#endif
