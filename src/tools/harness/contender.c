#include "tools/harness/contender.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/harness/launcher.h"

/* Even a rank with a core of its own yields in the end: it cannot see who else wants it. */
enum { POLLS_PER_YIELD = 4096 };

bool mv2_layer_is_installed(const char *layer, mv2_error_t *error)
{
    /* UCC looks beside its library. Left to find nothing there, it complains on every rank. */
    Dl_info libucc;
    char path[PATH_MAX];
    const char *slash =
        dladdr(ucc_get_version_string(), &libucc) != 0 ? strrchr(libucc.dli_fname, '/') : NULL;
    if (slash == NULL) {
        return true;
    }
    snprintf(path, sizeof path, "%.*s/ucc/libucc_tl_%s.so", (int)(slash - libucc.dli_fname),
             libucc.dli_fname, layer);
    return access(path, R_OK) == 0 ||
           mv2_fail(error, "UCC has no team layer '%s': there is no %s", layer, path);
}

static ucc_status_t open_lib(mv2_contender_t *contender)
{
    const ucc_lib_params_t params = {.mask = UCC_LIB_PARAM_FIELD_THREAD_MODE,
                                     .thread_mode = UCC_THREAD_SINGLE};
    ucc_lib_config_h config;

    /* UCC's API has no other way to choose team layers. This one outranks UCC_TLS. */
    setenv("UCC_CL_BASIC_TLS", contender->layer, true);
    ucc_status_t status = ucc_lib_config_read(NULL, NULL, &config);
    if (status != UCC_OK) {
        return status;
    }
    status = ucc_lib_config_modify(config, "CLS", "basic");
    status = status == UCC_OK ? ucc_init(&params, config, &contender->lib) : status;
    ucc_lib_config_release(config);
    return status;
}

static ucc_status_t open_context(mv2_contender_t *contender)
{
    const ucc_context_params_t params = {.mask = UCC_CONTEXT_PARAM_FIELD_OOB,
                                         .oob = mv2_launcher_oob()};
    ucc_context_config_h config;
    char ranks[16];

    ucc_status_t status = ucc_context_config_read(contender->lib, NULL, &config);
    if (status != UCC_OK) {
        return status;
    }
    snprintf(ranks, sizeof ranks, "%u", contender->job->size);
    const char *const settings[][3] = {
        {NULL, "ESTIMATED_NUM_EPS", ranks}, /* as Open MPI sets it */
        {"tl/" MV2_OWN_LAYER, "TUNING", contender->rules.tuning},
        {"tl/" MV2_OWN_LAYER, "TUNE", contender->rules.tune},
    };
    const size_t count = strcmp(contender->layer, MV2_OWN_LAYER) == 0 ? 3 : 1;
    for (size_t index = 0; index < count && status == UCC_OK; index++) {
        const char *const *setting = settings[index];
        status = ucc_context_config_modify(config, setting[0], setting[1], setting[2]);
    }
    if (status == UCC_OK) {
        status = ucc_context_create(contender->lib, &params, config, &contender->context);
    }
    ucc_context_config_release(config);
    return status;
}

static ucc_status_t open_team(mv2_contender_t *contender)
{
    const ucc_team_params_t params = {.mask = UCC_TEAM_PARAM_FIELD_OOB | UCC_TEAM_PARAM_FIELD_EP |
                                              UCC_TEAM_PARAM_FIELD_EP_RANGE,
                                      .oob = mv2_launcher_oob(),
                                      .ep = contender->job->rank,
                                      .ep_range = UCC_COLLECTIVE_EP_RANGE_CONTIG};
    ucc_team_h team;
    ucc_status_t status = ucc_team_create_post(&contender->context, 1, &params, &team);
    if (status != UCC_OK) {
        return status;
    }
    while ((status = ucc_team_create_test(team)) == UCC_INPROGRESS) {
        ucc_context_progress(contender->context);
        mv2_launcher_progress();
        sched_yield();
    }
    contender->team = status == UCC_OK ? team : NULL;
    return status;
}

static bool all_succeed(const mv2_contender_t *contender, ucc_status_t status, const char *object,
                        mv2_error_t *error)
{
    if (status != UCC_OK) {
        mv2_fail(error, "UCC cannot make a %s with only the team layer %s (%s)", object,
                 contender->layer, ucc_status_string(status));
    }
    return mv2_job_agrees(contender->job, error);
}

static bool open_ucc(mv2_contender_t *contender, mv2_error_t *error)
{
    return all_succeed(contender, open_lib(contender), "library", error) &&
           all_succeed(contender, open_context(contender), "context", error) &&
           all_succeed(contender, open_team(contender), "team", error);
}

static bool open_direct(mv2_contender_t *contender, mv2_error_t *error)
{
    const mv2_job_t *job = contender->job;
    contender->direct =
        mv2_direct_open(job->rank, job->size, job->crowded, &contender->rules, error);
    return contender->direct != NULL;
}

bool mv2_contender_open(mv2_contender_t *contender, const mv2_job_t *job, const char *layer,
                        mv2_rule_source_t rules, unsigned ways, mv2_error_t *error)
{
    const bool wants_ucc = ways & MV2_THROUGH_UCC;
    const bool wants_direct = (ways & MV2_DIRECTLY) && strcmp(layer, MV2_OWN_LAYER) == 0;

    *contender = (mv2_contender_t){.job = job, .layer = layer};
    if (mv2_rules_open(&contender->rules, rules, error)) {
        mv2_layer_is_installed(layer, error);
    }
    if (mv2_job_agrees(job, error) && (!wants_ucc || open_ucc(contender, error)) &&
        (!wants_direct || open_direct(contender, error))) {
        return true;
    }
    /* UCC's objects are left to the exit: some ranks may lack them, and the others would wait. */
    mv2_rules_close(&contender->rules);
    return false;
}

static void close_ucc(mv2_contender_t *contender)
{
    while (ucc_team_destroy(contender->team) == UCC_INPROGRESS) {
        sched_yield();
    }
    ucc_context_destroy(contender->context);
    ucc_finalize(contender->lib);
}

void mv2_contender_close(mv2_contender_t *contender)
{
    if (contender->direct != NULL) {
        mv2_direct_close(contender->direct);
    }
    if (contender->team != NULL) {
        close_ucc(contender);
    }
    mv2_rules_close(&contender->rules);
}

static void check(const mv2_contender_t *contender, ucc_status_t status)
{
    if (status < UCC_OK) {
        mv2_launcher_abort(contender->layer, ucc_status_string(status));
    }
}

static void progress(const mv2_contender_t *contender)
{
    if (contender->context != NULL) {
        ucc_context_progress(contender->context);
    }
    if (contender->direct != NULL) {
        mv2_direct_progress(contender->direct);
    }
}

void mv2_contender_run(const mv2_contender_t *contender, ucc_coll_req_h request,
                       const mv2_contender_t *other)
{
    check(contender, ucc_collective_post(request));
    for (unsigned polls = 1; ucc_collective_test(request) > UCC_OK; polls++) {
        if (polls > 1 && (contender->job->crowded || polls % POLLS_PER_YIELD == 0)) {
            sched_yield();
        }
        ucc_context_progress(contender->context);
        if (other != NULL) {
            progress(other);
        }
    }
    check(contender, ucc_collective_test(request));
}

void mv2_contender_call(const mv2_contender_t *contender, ucc_coll_args_t *args,
                        const mv2_contender_t *other)
{
    ucc_coll_req_h request;
    check(contender, ucc_collective_init(args, &request, contender->team));
    mv2_contender_run(contender, request, other);
    ucc_collective_finalize(request);
}
