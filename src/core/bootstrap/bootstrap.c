#include "core/bootstrap/bootstrap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/settings/misspelt.h"
#include "transport/machine/copy_costs.h"
#include "transport/shm/cross_memory.h"
#include "transport/ucx/put.h"

/* What each rank has found it can do. */
typedef struct finding {
    uint8_t arena; /* mv2_arena_outcome_t */
    bool copies;   /* it can copy from the memory of all its node's ranks */
    bool lacking;  /* it has a limitation */
    bool takes_puts, crowded;
} finding_t;

typedef struct bootstrap {
    mv2_context_t *context;
    mv2_addresses_t job;
    uint32_t rank, size;
    uint32_t *neighbours; /* the ranks that seem to be on this node, this one included */
    uint32_t neighbour_count, own_place;
    finding_t *findings;
    mv2_error_t limitation; /* what keeps this rank from the fastest path, and what follows */
} bootstrap_t;

static bool all_have_mv2(const bootstrap_t *bootstrap)
{
    mv2_address_t address;
    for (uint32_t rank = 0; rank < bootstrap->size; rank++) {
        if (mv2_address_read(bootstrap->job, rank, &address) == NULL) {
            return false;
        }
    }
    return true;
}

/* If some rank has failed or differs, one rank says so. */
static bool all_are_alike(const bootstrap_t *bootstrap)
{
    mv2_error_t difference = {0};
    mv2_address_t first;
    mv2_address_t address;

    mv2_address_read(bootstrap->job, 0, &first);
    for (uint32_t rank = 0; rank < bootstrap->size; rank++) {
        if (mv2_address_read(bootstrap->job, rank, &address) == NULL) {
            continue;
        }
        if (address.failed) {
            if (rank == bootstrap->rank) {
                mv2_say("%s", bootstrap->context->setup_error.text);
            }
            return false;
        }
        mv2_address_agrees(&first, &address, rank, &difference);
    }
    if (mv2_failed(&difference) && bootstrap->rank == 0) {
        mv2_say("%s", difference.text);
    }
    return !mv2_failed(&difference);
}

static void survey_machine(bootstrap_t *bootstrap)
{
    const mv2_host_t *self = &bootstrap->context->address.host;
    cpu_set_t cores = self->cores;
    int ranks_here = 0;

    for (uint32_t rank = 0; rank < bootstrap->size; rank++) {
        mv2_address_t address;
        mv2_address_read(bootstrap->job, rank, &address);
        if (address.host.machine == self->machine) {
            CPU_OR(&cores, &cores, &address.host.cores);
            ranks_here++;
        }
        if (address.host.machine == self->machine && address.host.node != self->node &&
            bootstrap->context->use_shm) {
            mv2_fail(&bootstrap->limitation,
                     "rank %u is on this machine, but has another user, or pid or user namespace; "
                     "such ranks count as separate nodes, and use UCX's network transports",
                     rank);
        }
        if (rank == bootstrap->rank) {
            bootstrap->own_place = bootstrap->neighbour_count;
        }
        if (address.host.node == self->node) {
            bootstrap->neighbours[bootstrap->neighbour_count++] = rank;
        }
    }
    bootstrap->context->engine.crowded = ranks_here > CPU_COUNT(&cores);
}

static bool reaches_neighbours(bootstrap_t *bootstrap)
{
    for (uint32_t place = 0; place < bootstrap->neighbour_count; place++) {
        mv2_address_t address;
        mv2_address_read(bootstrap->job, bootstrap->neighbours[place], &address);
        if (!mv2_cross_reaches(&address.host)) {
            return mv2_fail(&bootstrap->limitation,
                            "cannot copy from the memory of rank %u (%s); long messages are copied "
                            "twice instead, as with UCC_TL_MV2_CMA=n",
                            bootstrap->neighbours[place], strerror(errno));
        }
    }
    return true;
}

static finding_t try_shared_memory(bootstrap_t *bootstrap)
{
    mv2_context_t *context = bootstrap->context;
    finding_t finding = {.arena = MV2_ARENA_UNAVAILABLE, .copies = context->use_cma};
    mv2_address_t address;
    mv2_error_t error = {0};
    if (context->engine.net.lacks_shared_memory && bootstrap->neighbour_count > 1) {
        mv2_fail(&bootstrap->limitation,
                 "UCX cannot set up its shared memory (see ipcs -l); ranks without it use "
                 "UCX's network transports inside their node");
    }
    if (!context->use_shm || bootstrap->neighbour_count < 2) {
        return finding;
    }
    mv2_address_read(bootstrap->job, bootstrap->neighbours[0], &address);
    context->arena.regions = bootstrap->neighbour_count;
    context->arena.region_bytes =
        mv2_shm_region_bytes(bootstrap->neighbour_count, MV2_SHARED_SCRATCH_BYTES);
    finding.arena = (uint8_t)mv2_arena_map(&context->arena, &address.host, address.arena_fd,
                                           bootstrap->own_place, &error);
    if (finding.arena == MV2_ARENA_MAPPED) {
        context->engine.shm =
            mv2_shm_create(context->arena.base, bootstrap->neighbour_count, bootstrap->own_place,
                           MV2_SHARED_SCRATCH_BYTES, &context->engine.failure);
    }
    if (finding.arena == MV2_ARENA_MAPPED && context->engine.shm == NULL) {
        mv2_fail(&error, "out of memory for its links");
        finding.arena = MV2_ARENA_UNAVAILABLE;
    }
    if (finding.arena != MV2_ARENA_MAPPED) {
        mv2_fail(&bootstrap->limitation,
                 "%s; ranks without shared memory use UCX inside their node", error.text);
        return finding;
    }
    finding.copies = finding.copies && reaches_neighbours(bootstrap);
    return finding;
}

/* The window is in the arena if there is one, and is registered if there are other nodes. */
static bool open_window(const bootstrap_t *bootstrap)
{
    mv2_context_t *context = bootstrap->context;
    mv2_engine_t *engine = &context->engine;
    mv2_error_t error = {0};

    if (engine->shm != NULL) {
        engine->window = context->arena.base + bootstrap->own_place * context->arena.region_bytes;
    }
    if (!context->use_puts || bootstrap->neighbour_count == bootstrap->size) {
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
    if (mv2_logs(context, MV2_LOG_INFO)) {
        mv2_say("rank %u takes no puts: %s", bootstrap->rank, error.text);
    }
    return false;
}

static bool share_findings(bootstrap_t *bootstrap, finding_t own)
{
    const mv2_front_end_t *front_end = &bootstrap->context->front_end;
    return front_end->allgather(front_end->argument, &own, bootstrap->findings, sizeof own);
}

/* The lowest rank that has one speaks for all. */
static void warn_of_limitation(const bootstrap_t *bootstrap)
{
    uint32_t first = 0;
    while (first < bootstrap->size && !bootstrap->findings[first].lacking) {
        first++;
    }
    if (first == bootstrap->rank && mv2_logs(bootstrap->context, MV2_LOG_WARN)) {
        mv2_say("rank %u: %s", first, bootstrap->limitation.text);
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

static void learn_copy_costs(const bootstrap_t *bootstrap)
{
    mv2_engine_t *engine = &bootstrap->context->engine;
    if (streaming_of(bootstrap->context) != MV2_STREAM_NEVER) {
        /* Besides both ends of its own block, a call has as much again to send and to receive. */
        engine->streams_from =
            mv2_cache_share("/sys/devices/system/cpu/cpu0/cache", bootstrap->neighbour_count) / 4;
    }
    /* Where ranks take turns on the cores, a stream would wait for its other end's turn. */
    if (engine->shm != NULL && bootstrap->findings[bootstrap->rank].copies && !engine->crowded &&
        mv2_kernel_copy_is_slow()) {
        mv2_shm_prefer_streams(engine->shm);
    }
}

/* At first each is reached by UCX's messages alone. */
static bool add_members(const bootstrap_t *bootstrap)
{
    mv2_context_t *context = bootstrap->context;
    if ((context->job = calloc(bootstrap->size, sizeof(mv2_member_t *))) == NULL) {
        return false;
    }
    for (uint32_t rank = 0; rank < bootstrap->size; rank++) {
        mv2_address_t address;
        const void *net_address = mv2_address_read(bootstrap->job, rank, &address);
        if (net_address != NULL &&
            (context->job[rank] = mv2_members_get(&context->members, &context->address.host,
                                                  &address, net_address)) == NULL) {
            return false;
        }
    }
    return true;
}

static void connect_members(const bootstrap_t *bootstrap)
{
    mv2_context_t *context = bootstrap->context;
    const finding_t *own = &bootstrap->findings[bootstrap->rank];
    uint32_t place = 0;

    learn_copy_costs(bootstrap);
    for (uint32_t rank = 0; rank < bootstrap->size; rank++) {
        const finding_t *other = &bootstrap->findings[rank];
        mv2_address_t address;
        mv2_address_read(bootstrap->job, rank, &address);
        mv2_member_t *member = context->job[rank];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): here every rank has mv2. */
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
}

static mv2_status_t settle(bootstrap_t *bootstrap)
{
    if (!all_are_alike(bootstrap)) {
        /* No rank may leave, and so end the job, before the message is out. */
        share_findings(bootstrap, (finding_t){0});
        return MV2_INVALID;
    }
    survey_machine(bootstrap);
    finding_t own = try_shared_memory(bootstrap);
    own.lacking = mv2_failed(&bootstrap->limitation);
    own.takes_puts = open_window(bootstrap);
    own.crowded = bootstrap->context->engine.crowded;
    if (!share_findings(bootstrap, own)) {
        return mv2_context_fail(bootstrap->context, MV2_BROKEN, "start-up",
                                "the out-of-band allgather failed");
    }
    warn_of_limitation(bootstrap);
    if (!add_members(bootstrap)) {
        return MV2_NO_MEMORY;
    }
    connect_members(bootstrap);
    return MV2_OK;
}

static void pass_on_warnings(const mv2_context_t *context)
{
    const char *warning;
    for (size_t index = 0; (warning = mv2_tuning_warning(context->tuning, index)); index++) {
        mv2_say("%s", warning);
    }
    mv2_warn_of_misspelt_settings();
}

mv2_status_t mv2_bootstrap(mv2_context_t *context, mv2_addresses_t job)
{
    bootstrap_t bootstrap = {context, job, context->front_end.rank,
                             .size = context->front_end.size};
    mv2_status_t status = MV2_OK;

    if (bootstrap.size > 1 && all_have_mv2(&bootstrap)) {
        bootstrap.neighbours = calloc(bootstrap.size, sizeof *bootstrap.neighbours);
        bootstrap.findings = calloc(bootstrap.size, sizeof *bootstrap.findings);
        status = bootstrap.neighbours && bootstrap.findings ? settle(&bootstrap) : MV2_NO_MEMORY;
        free(bootstrap.neighbours);
        free(bootstrap.findings);
    } else if (context->address.failed) {
        mv2_say("%s", context->setup_error.text);
        status = MV2_INVALID;
    } else if (bootstrap.size > 1 && !add_members(&bootstrap)) {
        status = MV2_NO_MEMORY;
    }
    if (status == MV2_NO_MEMORY) {
        return mv2_context_fail(context, status, "start-up", "out of memory");
    }
    if (status == MV2_OK && bootstrap.rank == 0 && mv2_logs(context, MV2_LOG_WARN)) {
        pass_on_warnings(context);
    }
    return status;
}
