#include "ucc_tl/agreement.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "transport/machine/copy_costs.h"
#include "transport/shm/cross_memory.h"
#include "transport/ucx/put.h"
#include "ucc_tl/misspelt.h"

/* What each rank has found it can do. */
typedef struct finding {
    uint8_t arena; /* mv2_arena_outcome_t */
    bool copies;   /* it can copy from the memory of all its node's ranks */
    bool lacking;  /* it has a shortcoming */
    bool takes_puts, crowded;
} finding_t;

typedef struct assembly {
    mv2_context_t *context;
    uint32_t rank, size;
    uint32_t *neighbours; /* the ranks that seem to be on this node, this one included */
    uint32_t neighbour_count, own_place;
    finding_t *findings;
    mv2_error_t shortcoming; /* what keeps this rank from the fastest path, and what follows */
} assembly_t;

static bool all_have_mv2(const assembly_t *assembly)
{
    mv2_address_t address;
    for (uint32_t rank = 0; rank < assembly->size; rank++) {
        if (mv2_address_of_rank(assembly->context, rank, &address) == NULL) {
            return false;
        }
    }
    return true;
}

/* If some rank has failed or differs, one rank says so. */
static bool all_are_alike(const assembly_t *assembly)
{
    mv2_error_t difference = {0};
    mv2_address_t first;
    mv2_address_t address;

    mv2_address_of_rank(assembly->context, 0, &first);
    for (uint32_t rank = 0; rank < assembly->size; rank++) {
        if (mv2_address_of_rank(assembly->context, rank, &address) == NULL) {
            continue;
        }
        if (address.failed) {
            if (rank == assembly->rank) {
                mv2_say("%s", assembly->context->setup_error.text);
            }
            return false;
        }
        mv2_address_agrees(&first, &address, rank, &difference);
    }
    if (mv2_failed(&difference) && assembly->rank == 0) {
        mv2_say("%s", difference.text);
    }
    return !mv2_failed(&difference);
}

static void survey_machine(assembly_t *assembly)
{
    const mv2_host_t *self = &assembly->context->address.host;
    cpu_set_t cores = self->cores;
    int rivals = 0;

    for (uint32_t rank = 0; rank < assembly->size; rank++) {
        mv2_address_t address;
        mv2_address_of_rank(assembly->context, rank, &address);
        if (address.host.machine == self->machine) {
            CPU_OR(&cores, &cores, &address.host.cores);
            rivals++;
        }
        if (address.host.machine == self->machine && address.host.node != self->node &&
            assembly->context->use_shm) {
            mv2_fail(&assembly->shortcoming,
                     "rank %u is on this machine, but has another user, or pid or user namespace; "
                     "such ranks count as separate nodes, and use UCX's network transports",
                     rank);
        }
        if (rank == assembly->rank) {
            assembly->own_place = assembly->neighbour_count;
        }
        if (address.host.node == self->node) {
            assembly->neighbours[assembly->neighbour_count++] = rank;
        }
    }
    assembly->context->engine.crowded = rivals > CPU_COUNT(&cores);
}

static bool reaches_neighbours(assembly_t *assembly)
{
    for (uint32_t place = 0; place < assembly->neighbour_count; place++) {
        mv2_address_t address;
        mv2_address_of_rank(assembly->context, assembly->neighbours[place], &address);
        if (!mv2_cross_reaches(&address.host)) {
            return mv2_fail(&assembly->shortcoming,
                            "cannot copy from the memory of rank %u (%s); long messages are copied "
                            "twice instead, as with UCC_TL_MV2_CMA=n",
                            assembly->neighbours[place], strerror(errno));
        }
    }
    return true;
}

static finding_t try_shared_memory(assembly_t *assembly)
{
    mv2_context_t *context = assembly->context;
    finding_t finding = {.arena = MV2_ARENA_UNAVAILABLE, .copies = context->use_cma};
    mv2_address_t address;
    mv2_error_t error = {0};
    if (context->engine.net.lacks_shared_memory && assembly->neighbour_count > 1) {
        mv2_fail(&assembly->shortcoming,
                 "UCX cannot set up its shared memory (see ipcs -l); ranks without it use "
                 "UCX's network transports inside their node");
    }
    if (!context->use_shm || assembly->neighbour_count < 2) {
        return finding;
    }
    mv2_address_of_rank(assembly->context, assembly->neighbours[0], &address);
    context->arena.regions = assembly->neighbour_count;
    context->arena.region_bytes =
        mv2_shm_region_bytes(assembly->neighbour_count, MV2_SHARED_SCRATCH_BYTES);
    finding.arena = (uint8_t)mv2_arena_map(&context->arena, &address.host, address.arena_fd,
                                           assembly->own_place, &error);
    if (finding.arena == MV2_ARENA_MAPPED) {
        context->engine.shm =
            mv2_shm_create(context->arena.base, assembly->neighbour_count, assembly->own_place,
                           MV2_SHARED_SCRATCH_BYTES, &context->engine.failure);
    }
    if (finding.arena == MV2_ARENA_MAPPED && context->engine.shm == NULL) {
        mv2_fail(&error, "out of memory for its links");
        finding.arena = MV2_ARENA_UNAVAILABLE;
    }
    if (finding.arena != MV2_ARENA_MAPPED) {
        mv2_fail(&assembly->shortcoming,
                 "%s; ranks without shared memory use UCX inside their node", error.text);
        return finding;
    }
    finding.copies = finding.copies && reaches_neighbours(assembly);
    return finding;
}

/* The window is in the arena if there is one, and is registered if there are other nodes. */
static bool open_window(const assembly_t *assembly)
{
    mv2_context_t *context = assembly->context;
    mv2_engine_t *engine = &context->engine;
    mv2_error_t error = {0};

    if (engine->shm != NULL) {
        engine->window = context->arena.base + assembly->own_place * context->arena.region_bytes;
    }
    if (!context->use_puts || assembly->neighbour_count == assembly->size) {
        return false;
    }
    if (engine->window == NULL) {
        engine->window = context->private_window =
            aligned_alloc((size_t)getpagesize(), MV2_SHARED_SCRATCH_BYTES);
    }
    if (engine->window == NULL) {
        mv2_fail(&error, "out of memory");
    } else if (mv2_net_open_window(&engine->net, engine->window, MV2_SHARED_SCRATCH_BYTES,
                                   &error)) {
        return true;
    }
    if (mv2_logs(context, MV2_ABI_LOG_LEVEL_INFO)) {
        mv2_say("rank %u takes no puts: %s", assembly->rank, error.text);
    }
    return false;
}

static ucc_status_t share_findings(assembly_t *assembly, finding_t own)
{
    const ucc_oob_coll_t *oob = &assembly->context->oob;
    void *request;
    ucc_status_t status =
        oob->allgather(&own, assembly->findings, sizeof own, oob->coll_info, &request);
    if (status != UCC_OK) {
        return status;
    }
    while ((status = oob->req_test(request)) == UCC_INPROGRESS) {
        sched_yield();
    }
    oob->req_free(request);
    return status;
}

/* The lowest rank that has one speaks for all. */
static void warn_of_shortcoming(const assembly_t *assembly)
{
    uint32_t first = 0;
    while (first < assembly->size && !assembly->findings[first].lacking) {
        first++;
    }
    if (first == assembly->rank && mv2_logs(assembly->context, MV2_ABI_LOG_LEVEL_WARN)) {
        mv2_say("rank %u: %s", first, assembly->shortcoming.text);
    }
}

static mv2_streaming_t streaming_of(const mv2_context_t *context)
{
    if (context->streaming != UCS_CONFIG_AUTO) {
        return context->streaming == UCS_CONFIG_ON ? MV2_STREAM_ALWAYS : MV2_STREAM_NEVER;
    }
    /* Ranks that take turns on the cores are at no lasting distance. */
    return mv2_streaming_can_pay() && !context->engine.crowded ? MV2_STREAM_IF_FAR
                                                               : MV2_STREAM_NEVER;
}

static void learn_copy_costs(const assembly_t *assembly)
{
    mv2_engine_t *engine = &assembly->context->engine;
    if (streaming_of(assembly->context) != MV2_STREAM_NEVER) {
        /* Besides both ends of its own block, a call has as much again to send and to receive. */
        engine->streams_from =
            mv2_cache_share("/sys/devices/system/cpu/cpu0/cache", assembly->neighbour_count) / 4;
    }
    /* Where ranks take turns on the cores, a stream would wait for its other end's turn. */
    if (engine->shm != NULL && assembly->findings[assembly->rank].copies && !engine->crowded &&
        mv2_kernel_copy_is_slow()) {
        mv2_shm_prefer_streams(engine->shm);
    }
}

static bool connect_members(const assembly_t *assembly)
{
    mv2_context_t *context = assembly->context;
    const finding_t *own = &assembly->findings[assembly->rank];
    uint32_t place = 0;

    learn_copy_costs(assembly);
    for (uint32_t rank = 0; rank < assembly->size; rank++) {
        const finding_t *other = &assembly->findings[rank];
        mv2_address_t address;
        const void *net_address = mv2_address_of_rank(assembly->context, rank, &address);
        mv2_member_t *member =
            mv2_members_get(&context->members, &context->address.host, &address, net_address);
        if (member == NULL) {
            return false;
        }
        member->lacks_puts = !other->takes_puts;
        member->crowded = other->crowded;
        /* Mere lack of space changes the transport alone, and so not the order of a sum. */
        if (other->arena == MV2_ARENA_FOREIGN) {
            member->node = address.host.nonce;
        }
        if (address.host.node != context->address.host.node) {
            continue;
        }
        if (other != own && own->arena == MV2_ARENA_MAPPED && other->arena == MV2_ARENA_MAPPED) {
            member->peer.link = mv2_shm_connect(context->engine.shm, place,
                                                own->copies && other->copies ? address.host.pid : 0,
                                                streaming_of(context));
        }
        place++;
    }
    return true;
}

static ucc_status_t settle(assembly_t *assembly)
{
    if (!all_are_alike(assembly)) {
        /* No rank may leave, and so end the job, before the message is out. */
        share_findings(assembly, (finding_t){0});
        return UCC_ERR_INVALID_PARAM;
    }
    survey_machine(assembly);
    finding_t own = try_shared_memory(assembly);
    own.lacking = mv2_failed(&assembly->shortcoming);
    own.takes_puts = open_window(assembly);
    own.crowded = assembly->context->engine.crowded;
    const ucc_status_t status = share_findings(assembly, own);
    if (status != UCC_OK) {
        return mv2_context_fail(assembly->context, status, "start-up", ucc_status_string(status));
    }
    warn_of_shortcoming(assembly);
    return connect_members(assembly) ? UCC_OK : UCC_ERR_NO_MEMORY;
}

static void pass_on_warnings(const mv2_context_t *context)
{
    const char *warning;
    for (size_t index = 0; (warning = mv2_tuning_warning(context->tuning, index)); index++) {
        mv2_say("%s", warning);
    }
    mv2_warn_of_misspelt_settings(((const struct mv2_abi_tl_lib *)context->super.super.lib)->iface);
}

ucc_status_t mv2_agree(mv2_context_t *context)
{
    assembly_t assembly = {
        .context = context, .rank = context->oob.oob_ep, .size = context->oob.n_oob_eps};
    ucc_status_t status = UCC_OK;

    if (assembly.size > 1 && all_have_mv2(&assembly)) {
        assembly.neighbours = calloc(assembly.size, sizeof *assembly.neighbours);
        assembly.findings = calloc(assembly.size, sizeof *assembly.findings);
        status = assembly.neighbours && assembly.findings ? settle(&assembly) : UCC_ERR_NO_MEMORY;
        free(assembly.neighbours);
        free(assembly.findings);
    } else if (context->address.failed) {
        mv2_say("%s", context->setup_error.text);
        status = UCC_ERR_INVALID_PARAM;
    }
    if (status == UCC_ERR_NO_MEMORY) {
        return mv2_context_fail(context, status, "start-up", "out of memory");
    }
    if (status == UCC_OK && assembly.rank == 0 && mv2_logs(context, MV2_ABI_LOG_LEVEL_WARN)) {
        pass_on_warnings(context);
    }
    return status;
}
