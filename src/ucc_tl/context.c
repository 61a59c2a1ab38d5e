#include "ucc_tl/context.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "transport/ucx/descriptors.h"
#include "transport/ucx/worker.h"
#include "ucc_tl/agreement.h"
#include "ucc_tl/fate.h"
#include "ucc_tl/report.h"
#include "ucc_tl/route.h"
#include "ucc_tl/service.h"
#include "ucc_tl/task.h"
#include "ucc_tl/watchdog.h"

ucc_status_t mv2_context_fail(mv2_context_t *context, ucc_status_t status, const char *action,
                              const char *cause)
{
    mv2_say_once(&context->said, mv2_hash_text(mv2_hash_text(0, action), cause), "%s failed: %s",
                 action, cause);
    if (context->under_open_mpi) {
        mv2_end_job();
    }
    return status;
}

static bool is_open_mpi(const char *prefix)
{
    return strcmp(prefix, "OMPI_UCC_") == 0;
}

ucc_status_t mv2_fail_to_start(const char *prefix)
{
    mv2_say("start-up failed: out of memory");
    if (is_open_mpi(prefix)) {
        mv2_end_job();
    }
    return UCC_ERR_NO_MEMORY;
}

/* UCC calls this now and then while no call is in flight. */
static unsigned serve_peers(void *argument)
{
    mv2_context_t *context = argument;
    mv2_lock(context);
    mv2_engine_serve_peers(&context->engine);
    mv2_board_note_poll(context->watch.board);
    mv2_unlock(context);
    return 0;
}

static void identify(const mv2_context_t *context, mv2_identity_t *identity)
{
    identity->job_rank = context->oob.n_oob_eps > 0 ? (int32_t)context->oob.oob_ep : -1;
    identity->pid = getpid();
    gethostname(identity->host, sizeof identity->host - 1);
}

static void set_up(mv2_context_t *context, const struct mv2_abi_base_context_params *params,
                   const mv2_context_config_t *config)
{
    const char *tune = config->super.super.score_str;
    mv2_address_t *address = &context->address;
    mv2_engine_t *engine = &context->engine;

    mv2_allow_descriptors_for(context->oob.n_oob_eps);
    mv2_host_describe(&address->host);
    address->domain = (uint32_t)ucc_local_proc.socket_id << 8 | ucc_local_proc.numa_id;
    identify(context, &address->identity);
    engine->nonce = address->host.nonce;
    address->arena_fd = context->oob.n_oob_eps > 1 ? mv2_arena_offer(&address->host) : -1;
    address->digests[MV2_SETTING_RELEASE] = mv2_hash_text(0, MV2_VERSION);
    address->digests[MV2_SETTING_TUNE] = mv2_hash_text(0, tune);
    address->digests[MV2_SETTING_SHM] = context->use_shm;
    address->digests[MV2_SETTING_MIN_TEAM_SIZE] = context->super.super.lib->min_team_size;
    address->digests[MV2_SETTING_CHECK] = context->checks;

    mv2_watchdog_open(context, config);
    mv2_report_open(context, config);
    context->tuning = mv2_tuning_load(config->tuning, tune, &context->setup_error);
    address->digests[MV2_SETTING_REPRODUCIBLE] = config->reproducible != 0;
    if (context->tuning != NULL && config->reproducible) {
        mv2_tuning_make_reproducible(context->tuning, &context->setup_error);
    }
    if (context->tuning != NULL) {
        address->digests[MV2_SETTING_TUNING] = mv2_tuning_digest(context->tuning);
        const mv2_net_needs_t needs = {.peers = (size_t)params->estimated_num_eps,
                                       .ppn = (size_t)params->estimated_num_ppn,
                                       .inside_node =
                                           !context->use_shm || context->oob.n_oob_eps == 0};
        mv2_net_open(&engine->net, needs, &engine->failure, &context->setup_error);
        address->net_length = (uint32_t)engine->net.address_length;
        mv2_route_watch(context);
    }
    context->super.super.score_str = strdup(tune);
    if (context->super.super.score_str == NULL) {
        mv2_fail(&context->setup_error, "out of memory");
    }
    address->failed = mv2_failed(&context->setup_error);

    mv2_plan_cache_init(&context->plans, context->tuning,
                        mv2_logs(context, MV2_ABI_LOG_LEVEL_INFO) ? &context->said : NULL);
    context->plans.summary = context->summary;
    context->rosters.engine = engine;
    context->rosters.cache = &context->plans;
}

ucc_status_t mv2_context_create(const struct mv2_abi_base_context_params *params,
                                const struct mv2_abi_tl_context_config *config,
                                struct mv2_abi_base_context **created)
{
    const mv2_context_config_t *settings = (const mv2_context_config_t *)config;
    if (strcmp(config->super.score_str, "0") == 0) {
        return UCC_ERR_LAST; /* UCC's word for "switched off". */
    }
    mv2_context_t *context = calloc(1, sizeof *context);
    if (context == NULL) {
        return mv2_fail_to_start(params->prefix);
    }
    context->super.super.ucc_context = params->context;
    context->super.super.lib = &config->tl_lib->super;
    context->threaded = mv2_thread_mode(params) == UCC_THREAD_MULTIPLE;
    context->under_open_mpi = is_open_mpi(params->prefix);
    context->use_shm = settings->shm;
    context->use_cma = settings->cma;
    context->use_puts = settings->puts;
    context->checks = settings->check;
    context->streaming = settings->streaming;
    context->kernels = mv2_kernels_at(0);
    if (params->params.mask & UCC_CONTEXT_PARAM_FIELD_OOB) {
        context->oob = params->params.oob;
    }
    pthread_mutex_init(&context->lock, NULL);

    /* Failing here, on one rank, would leave the others waiting for its address. */
    set_up(context, params, settings);
    *created = &context->super.super;
    return UCC_OK;
}

static void withdraw_arena(mv2_context_t *context)
{
    if (context->address.arena_fd >= 0) {
        close(context->address.arena_fd);
        context->address.arena_fd = -1;
    }
}

ucc_status_t mv2_context_finish_creation(struct mv2_abi_base_context *base)
{
    mv2_context_t *context = (mv2_context_t *)base;
    /* UCC may call this twice, when an earlier layer has failed. */
    if (context->serving) {
        return UCC_OK;
    }
    ucc_status_t status = mv2_agree(context);
    withdraw_arena(context);
    if (context->engine.shm != NULL) {
        context->watch.board = mv2_shm_board(context->engine.shm);
    }
    if (status == UCC_OK) {
        status = mv2_service_open(context);
    }
    if (status != UCC_OK && context->under_open_mpi) {
        mv2_end_job();
    }
    context->serving = status == UCC_OK && ucc_context_progress_register(
                                               base->ucc_context, serve_peers, context) == UCC_OK;
    return status;
}

static void log_counts(const mv2_context_t *context)
{
    const mv2_engine_t *engine = &context->engine;
    const mv2_net_counts_t *net = &engine->net.counts;
    mv2_say("rank %u: endpoints=%" PRIu64 " sent=%" PRIu64 " received=%" PRIu64 " put_out=%" PRIu64
            " put_in=%" PRIu64 " staged=%" PRIu64 " copied=%" PRIu64,
            context->oob.oob_ep, net->endpoints, net->sent, net->received, net->put_out,
            net->put_in, engine->shm != NULL ? mv2_shm_staged_bytes(engine->shm) : 0,
            engine->copied_bytes);
}

void mv2_context_destroy(struct mv2_abi_base_context *base)
{
    mv2_context_t *context = (mv2_context_t *)base;
    if (mv2_logs(context, MV2_ABI_LOG_LEVEL_DEBUG)) {
        log_counts(context);
    }
    if (context->serving && context->report != NULL) {
        mv2_report_deliver(context);
    }
    if (context->serving) {
        ucc_context_progress_deregister(base->ucc_context, serve_peers, context);
    }
    mv2_fate_finish(context);
    withdraw_arena(context);
    mv2_service_free(context->service);
    mv2_rosters_release(&context->rosters);
    mv2_net_close(&context->engine.net);
    mv2_report_free(context->report);
    mv2_tasks_release(context);
    mv2_plan_cache_release(&context->plans);
    mv2_engine_release(&context->engine);
    mv2_arena_unmap(&context->arena);
    free(context->private_window);
    mv2_members_release(&context->members);
    mv2_tuning_free(context->tuning);
    pthread_mutex_destroy(&context->lock);
    free(context->said.topics);
    free(context->super.super.score_str);
    free(context);
}

ucc_status_t mv2_context_get_attr(const struct mv2_abi_base_context *base,
                                  struct mv2_abi_base_ctx_attr *attributes)
{
    const mv2_context_t *context = (const mv2_context_t *)base;
    const mv2_address_t *address = &context->address;
    ucc_context_attr_t *wanted = &attributes->attr;

    attributes->topo_required = 0;
    if (wanted->mask & UCC_CONTEXT_ATTR_FIELD_CTX_ADDR_LEN) {
        wanted->ctx_addr_len = sizeof *address + address->net_length;
    }
    if (wanted->mask & UCC_CONTEXT_ATTR_FIELD_CTX_ADDR) {
        char *packed = mempcpy(wanted->ctx_addr, address, sizeof *address);
        if (address->net_length > 0) {
            memcpy(packed, context->engine.net.address, address->net_length);
        }
    }
    if (wanted->mask & UCC_CONTEXT_ATTR_FIELD_WORK_BUFFER_SIZE) {
        wanted->global_work_buffer_size = 0;
    }
    return UCC_OK;
}
