#include "ucc_tl/service.h"

#include <stdlib.h>
#include <string.h>

#include "ucc_tl/task.h"

/* The service calls that one list of members has made. */
typedef struct mv2_series {
    uint64_t digest, calls;
    struct mv2_series *next;
} series_t;

static bool has_ucp(struct mv2_abi_context_head *core)
{
    struct mv2_abi_tl_context *ucp;
    return ucc_tl_context_get(core, "ucp", &ucp) == UCC_OK && ucc_tl_context_put(ucp) == UCC_OK;
}

static bool is_wanted(const mv2_tl_context_t *context)
{
    struct mv2_abi_context_head *core = context->super.super.ucc_context;
    /* Where tl/ucp is there and yet no service team, the user has asked for none. */
    const bool vacant = core->service_team == NULL && !has_ucp(core);
    const bool all_agree = core->addr_storage.flags & MV2_ABI_ADDR_STORAGE_FLAG_TLS_SYMMETRIC;
    /* Other callers can do without until 1.9, and so keep the channels that they give. */
    return vacant && all_agree && (context->under_open_mpi || mv2_ucc_minor() >= 9);
}

ucc_status_t mv2_service_open(mv2_tl_context_t *context)
{
    if (!is_wanted(context)) {
        return UCC_OK;
    }
    context->service = &context->service_room;
    *context->service = (mv2_service_t){.super.context = &context->super.super};
    context->super.ref_count++;
    context->super.super.ucc_context->service_ctx = &context->super;
    context->super.super.ucc_context->service_team = context->service;
    return UCC_OK;
}

void mv2_service_free(mv2_service_t *service)
{
    while (service != NULL && service->series != NULL) {
        series_t *series = service->series;
        service->series = series->next;
        free(series);
    }
}

static ucc_status_t lack_memory(mv2_tl_context_t *context)
{
    return mv2_tl_fail(context, UCC_ERR_NO_MEMORY, "a service call", "out of memory");
}

static series_t *find_series(mv2_service_t *service, uint64_t digest)
{
    for (series_t *series = service->series; series != NULL; series = series->next) {
        if (series->digest == digest) {
            return series;
        }
    }
    series_t *series = malloc(sizeof *series);
    if (series != NULL) {
        *series = (series_t){.digest = digest, .next = service->series};
        service->series = series;
    }
    return series;
}

/* Its key follows from its members and their count of calls, so it takes no part in pairing. */
static ucc_status_t set_key(mv2_service_t *service, mv2_tl_team_t *team)
{
    mv2_tl_context_t *context = mv2_context_of(team);

    mv2_tl_lock(context);
    series_t *series = find_series(service, mv2_team_digest(team->core));
    if (series != NULL) {
        mv2_team_set_key(team->core, series->calls++);
    }
    mv2_tl_unlock(context);
    return series != NULL ? UCC_OK : lack_memory(context);
}

/* Each call has a team of its own. */
static ucc_status_t start(struct mv2_abi_base_team *service, struct mv2_abi_subset subset,
                          ucc_coll_args_t args, struct mv2_abi_coll_task **task)
{
    mv2_tl_team_t *team = calloc(1, sizeof *team);
    if (team == NULL) {
        return lack_memory((mv2_tl_context_t *)service->context);
    }
    team->super.context = service->context;
    team->super.params.rank = subset.myrank;
    team->super.params.size = (uint32_t)subset.map.ep_num;
    team->super.params.map = subset.map;
    team->users = 1;

    ucc_status_t status = mv2_tl_team_find_members(team);
    if (status == UCC_OK) {
        status = set_key((mv2_service_t *)service, team);
    }
    if (status == UCC_OK) {
        status =
            mv2_tl_task_init(&(struct mv2_abi_base_coll_args){.args = args}, &team->super, task);
    }
    mv2_tl_team_put(team); /* The task keeps it for as long as it needs it. */
    return status == UCC_OK ? (*task)->post(*task) : status;
}

static ucc_coll_buffer_info_t in_host_memory(void *buffer, size_t count, ucc_datatype_t type)
{
    return (ucc_coll_buffer_info_t){buffer, count, type, UCC_MEMORY_TYPE_HOST};
}

ucc_status_t mv2_service_allreduce(struct mv2_abi_base_team *team, void *src, void *dst,
                                   ucc_datatype_t type, size_t count, ucc_reduction_op_t op,
                                   struct mv2_abi_subset subset, struct mv2_abi_coll_task **task)
{
    const ucc_coll_args_t args = {.mask = UCC_COLL_ARGS_FIELD_FLAGS,
                                  .coll_type = UCC_COLL_TYPE_ALLREDUCE,
                                  .src.info = in_host_memory(src, count, type),
                                  .dst.info = in_host_memory(dst, count, type),
                                  .op = op,
                                  .flags = src == dst ? UCC_COLL_ARGS_FLAG_IN_PLACE : 0};
    return start(team, subset, args, task);
}

ucc_status_t mv2_service_allgather(struct mv2_abi_base_team *team, void *src, void *dst,
                                   size_t bytes, struct mv2_abi_subset subset,
                                   struct mv2_abi_coll_task **task)
{
    /* The rules may ask whether a call is in place, and here that can differ between ranks. */
    char *own_block = (char *)dst + subset.myrank * bytes;
    memmove(own_block, src, bytes);
    const ucc_coll_args_t args = {.mask = UCC_COLL_ARGS_FIELD_FLAGS,
                                  .coll_type = UCC_COLL_TYPE_ALLGATHER,
                                  .dst.info =
                                      in_host_memory(dst, bytes * subset.map.ep_num, UCC_DT_UINT8),
                                  .flags = UCC_COLL_ARGS_FLAG_IN_PLACE};
    return start(team, subset, args, task);
}

ucc_status_t mv2_service_bcast(struct mv2_abi_base_team *team, void *buffer, size_t bytes,
                               uint32_t root, struct mv2_abi_subset subset,
                               struct mv2_abi_coll_task **task)
{
    const ucc_coll_args_t args = {.coll_type = UCC_COLL_TYPE_BCAST,
                                  .src.info = in_host_memory(buffer, bytes, UCC_DT_UINT8),
                                  .root = root};
    return start(team, subset, args, task);
}
