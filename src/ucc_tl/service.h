/* mv2 as a context's service team, in the place of tl/ucp.
 *
 * UCC runs small collectives of its own over that team, and gives each new team an out-of-band
 * channel on it. From 1.9 it refuses a team without a channel, and Open MPI gives none. */
#ifndef MV2_UCC_TL_SERVICE_H
#define MV2_UCC_TL_SERVICE_H

#include "ucc_tl/context.h"

typedef struct mv2_service mv2_service_t;

/* Becomes the service team if one is wanted, on all ranks or on none. It sends nothing. */
ucc_status_t mv2_service_open(mv2_tl_context_t *context);

/* Takes NULL too. */
void mv2_service_free(mv2_service_t *service);

/* A subset's map leads to the context's ranks. Calls with the same members match by their order. */
ucc_status_t mv2_service_allreduce(struct mv2_abi_base_team *team, void *src, void *dst,
                                   ucc_datatype_t type, size_t count, ucc_reduction_op_t op,
                                   struct mv2_abi_subset subset, struct mv2_abi_coll_task **task);
ucc_status_t mv2_service_allgather(struct mv2_abi_base_team *team, void *src, void *dst,
                                   size_t bytes, struct mv2_abi_subset subset,
                                   struct mv2_abi_coll_task **task);
ucc_status_t mv2_service_bcast(struct mv2_abi_base_team *team, void *buffer, size_t bytes,
                               uint32_t root, struct mv2_abi_subset subset,
                               struct mv2_abi_coll_task **task);

#endif
