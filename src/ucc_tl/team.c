#include "ucc_tl/team.h"

#include <stdlib.h>
#include <string.h>

#include "ucc_tl/address_storage.h"

/* UCC sets it in an id that the program gave. */
enum { EXTERNAL_ID = 1 << 15 };

static uint32_t map_rank(const ucc_ep_map_t *map, uint32_t rank)
{
    switch (map->type) {
    case UCC_EP_MAP_STRIDED:
        return (uint32_t)(map->strided.start + rank * (uint64_t)map->strided.stride);
    case UCC_EP_MAP_ARRAY: {
        /* As UCC does: the first four bytes of an element, however wide it is. */
        uint32_t mapped;
        memcpy(&mapped, (const char *)map->array.map + rank * map->array.elem_size, sizeof mapped);
        return mapped;
    }
    case UCC_EP_MAP_CB:
        return (uint32_t)map->cb.cb(rank, map->cb.cb_ctx);
    default:
        return rank;
    }
}

/* Addresses are the context's if it had an out-of-band channel, and otherwise the core team's. */
static const void *address_of_member(const void *argument, uint32_t rank)
{
    const mv2_tl_team_t *team = argument;
    const struct mv2_abi_base_team_params *params = &team->super.params;
    const struct mv2_abi_addr_storage *records = &team->super.context->ucc_context->addr_storage;
    uint32_t index = map_rank(&params->map, rank);

    if (records->storage == NULL) {
        records = &params->team->addr_storage;
    } else if (params->team != NULL) {
        index = map_rank(&params->team->ctx_map, index);
    }
    return mv2_stored_address(records, index, mv2_component_id(mv2_context_of(team)));
}

ucc_status_t mv2_tl_team_find_members(mv2_tl_team_t *team)
{
    const struct mv2_abi_base_team_params *params = &team->super.params;
    const mv2_team_params_t members = {
        .rank = params->rank,
        .size = params->size,
        .addresses = {address_of_member, team},
        .id = params->id % EXTERNAL_ID,
        .numbers_at_start = (params->params.mask & UCC_TEAM_PARAM_FIELD_ORDERING) &&
                            params->params.ordering == UCC_COLLECTIVE_POST_ORDERED,
    };
    return mv2_ucc_status(mv2_team_create(mv2_context_of(team)->core, &members, &team->core));
}

static bool has_only_a_channel(const struct mv2_abi_base_team_params *params)
{
    return params->id == 0 && params->size > 1 && params->map.type == UCC_EP_MAP_FULL &&
           (params->params.mask & UCC_TEAM_PARAM_FIELD_OOB) &&
           params->params.oob.n_oob_eps == params->size;
}

static ucc_status_t lack_memory(mv2_tl_context_t *context)
{
    return mv2_tl_fail(context, UCC_ERR_NO_MEMORY, "creating a team", "out of memory");
}

/* A team with no id but a channel of its own needs no pairing: rank 0 sends the key over that. */
static ucc_status_t propose_key(mv2_tl_team_t *team)
{
    const ucc_oob_coll_t *oob = &team->super.params.params.oob;

    /* This rank's own proposal lies behind those of all. */
    team->proposed_keys = calloc(oob->n_oob_eps + 1, sizeof *team->proposed_keys);
    if (team->proposed_keys == NULL) {
        return lack_memory(mv2_context_of(team));
    }
    uint64_t *own = &team->proposed_keys[oob->n_oob_eps];
    *own = mv2_team_new_key(team->core);
    return oob->allgather(own, team->proposed_keys, sizeof *own, oob->coll_info,
                          &team->oob_request);
}

/* Leaves it without a `core` if it has processes of other jobs. */
static ucc_status_t enrol(mv2_tl_context_t *context, mv2_tl_team_t *team)
{
    const struct mv2_abi_base_team_params *params = &team->super.params;
    mv2_team_id_t id = {.value = params->id};

    if (context->under_open_mpi) {
        mv2_tl_lock(context);
        const bool foreign = mv2_open_mpi_team_spans_jobs(&context->open_mpi, params);
        id = mv2_open_mpi_team_id(&context->open_mpi, params);
        mv2_tl_unlock(context);
        if (foreign) {
            return UCC_OK;
        }
    }
    const ucc_status_t status = mv2_tl_team_find_members(team);
    if (status != UCC_OK) {
        return status;
    }
    return has_only_a_channel(params) ? propose_key(team)
                                      : mv2_ucc_status(mv2_team_expect_key(team->core, id));
}

/* UCC puts a channel over the service team in the place of the caller's. That one is shared by all
 * teams, so it cannot tell them apart. A caller that gave no map is sure to have given its own. */
static void restore_own_channel(struct mv2_abi_base_team_params *params)
{
    if (params->team->bp.params.mask & UCC_TEAM_PARAM_FIELD_EP_MAP) {
        params->params.mask &= ~(uint64_t)UCC_TEAM_PARAM_FIELD_OOB;
    } else {
        params->params.oob = params->team->runtime_oob;
    }
}

ucc_status_t mv2_tl_team_create(struct mv2_abi_base_context *base,
                                const struct mv2_abi_base_team_params *params,
                                struct mv2_abi_base_team **created)
{
    mv2_tl_context_t *context = (mv2_tl_context_t *)base;
    if (context->declines || params->size < base->lib->min_team_size ||
        params->size > MV2_MAX_RANKS) {
        return UCC_ERR_NOT_SUPPORTED;
    }
    mv2_tl_team_t *team = malloc(sizeof *team);
    if (team == NULL) {
        return lack_memory(context);
    }
    *team = (mv2_tl_team_t){.super = {base, *params}, .users = 1};
    if (context->service != NULL) {
        restore_own_channel(&team->super.params);
    }
    const ucc_status_t status = enrol(context, team);
    if (status != UCC_OK) {
        mv2_tl_team_put(team);
        return status;
    }
    *created = &team->super;
    return UCC_OK;
}

ucc_status_t mv2_tl_team_test_creation(struct mv2_abi_base_team *base)
{
    mv2_tl_team_t *team = (mv2_tl_team_t *)base;
    if (team->proposed_keys == NULL) {
        return UCC_OK;
    }
    const ucc_oob_coll_t *oob = &base->params.params.oob;
    const ucc_status_t status = oob->req_test(team->oob_request);
    if (status != UCC_INPROGRESS) {
        oob->req_free(team->oob_request);
        mv2_team_set_key(team->core, team->proposed_keys[0]);
        free(team->proposed_keys);
        team->proposed_keys = NULL;
    }
    return status;
}

__attribute__((noinline)) static void free_team(mv2_tl_team_t *team)
{
    if (team->core != NULL) {
        mv2_team_destroy(team->core);
    }
    free(team->proposed_keys);
    free(team);
}

void mv2_tl_team_put(mv2_tl_team_t *team)
{
    mv2_tl_context_t *context = mv2_context_of(team);
    mv2_tl_lock(context);
    if (--team->users == 0) {
        free_team(team);
    }
    mv2_tl_unlock(context);
}

ucc_status_t mv2_tl_team_destroy(struct mv2_abi_base_team *base)
{
    /* The service team goes with the context. */
    if (base != base->context->ucc_context->service_team) {
        mv2_tl_team_put((mv2_tl_team_t *)base);
    }
    return UCC_OK;
}
