#include "ucc_tl/task.h"

#include <stdlib.h>

#include "base/hash.h"
#include "ucc_tl/last_call.h"
#include "ucc_tl/task_state.h"

/* Peers may yet send for a call that is given up. Only a caller's own tag can come again. */
static void forget_messages(const mv2_task_t *task)
{
    mv2_shm_t *shm = task->run.engine->shm;
    if (shm != NULL && task->number < MV2_TAGGED_SERIES) {
        mv2_shm_forget(shm, mv2_run_tag(mv2_team_of(task)->joiner.key, task->number),
                       MV2_MAX_LANES);
    }
}

static inline void keep_for_reuse(mv2_context_t *context, mv2_task_t *task)
{
    task->next_spare = context->spare_tasks;
    context->spare_tasks = task;
}

__attribute__((noinline)) static void retire(mv2_context_t *context, mv2_task_t *task)
{
    mv2_plan_put(task->cached);
    keep_for_reuse(context, task);
}

static inline bool borrows_scratch(const mv2_task_t *task)
{
    return task->run.plan->scratch_bytes > sizeof task->small_scratch;
}

static inline void return_scratch(mv2_context_t *context, const mv2_task_t *task)
{
    if (borrows_scratch(task)) {
        mv2_scratch_give(&context->engine.scratch, task->run.buffers[MV2_SCRATCH]);
    }
}

/* False if the task must be kept for good: the engine has failed, and UCX may still use its scratch
 * space. */
__attribute__((cold)) static bool abandon(mv2_context_t *context, mv2_task_t *task)
{
    mv2_run_abandon(&task->run);
    forget_messages(task);
    if (!task->run.cancellable) {
        task->next_spare = context->abandoned_tasks;
        context->abandoned_tasks = task;
    }
    return task->run.cancellable;
}

static ucc_status_t finalize(struct mv2_abi_coll_task *base)
{
    mv2_task_t *task = (mv2_task_t *)base;
    mv2_team_t *team = mv2_team_of(task);
    mv2_context_t *context = mv2_context_of(team);

    mv2_lock(context);
    if (mv2_run_ended(&task->run) || abandon(context, task)) {
        return_scratch(context, task);
        if (task->berth == NULL) {
            retire(context, task);
        } else {
            mv2_task_t *older = *task->berth;
            *task->berth = task;
            if (older != NULL) {
                retire(context, older);
            }
        }
    }
    mv2_team_put(team);
    mv2_unlock(context);
    return UCC_OK;
}

ucc_status_t mv2_task_finalize_checked(struct mv2_abi_coll_task *base)
{
    mv2_task_t *task = (mv2_task_t *)base;
    mv2_context_t *context = mv2_context_of(mv2_team_of(task));
    mv2_lock(context);
    if (task->check != NULL) {
        mv2_check_end(&task->check);
        forget_messages(task);
    }
    mv2_unlock(context);
    return finalize(base);
}

static inline mv2_task_t *take_task(mv2_context_t *context)
{
    mv2_task_t *task = context->spare_tasks;
    if (task != NULL) {
        context->spare_tasks = task->next_spare;
    } else if ((task = calloc(1, sizeof *task)) != NULL) {
        ucc_coll_task_construct(&task->super);
        task->run.engine = &context->engine;
    }
    return task;
}

/* Persistent and tagged calls may start in different orders on different ranks. */
static inline void number_call(mv2_team_t *team, mv2_task_t *task, const ucc_coll_args_t *args)
{
    task->numbered_at_post = false;
    if (args->mask & UCC_COLL_ARGS_FIELD_TAG) {
        task->number = MV2_TAGGED_SERIES + args->tag;
    } else if (args->flags & UCC_COLL_ARGS_FLAG_PERSISTENT) {
        task->number = MV2_PERSISTENT_SERIES + team->persistent_calls++;
    } else if (team->post_ordered) {
        task->numbered_at_post = true;
    } else {
        task->number = team->calls++;
    }
}

__attribute__((cold)) static ucc_status_t turn_down(const mv2_team_t *team,
                                                    const ucc_coll_args_t *args,
                                                    ucc_status_t status, const char *reason)
{
    mv2_context_t *context = mv2_context_of(team);
    if (status != UCC_ERR_NOT_SUPPORTED) {
        return mv2_context_fail(context, status, mv2_call_name(args), reason);
    }
    if (team->super.params.rank == 0 && context->summary != NULL) {
        mv2_summary_decline(context->summary, mv2_collective_of(args), reason);
    }
    if (team->super.params.rank == 0 && mv2_logs(context, MV2_ABI_LOG_LEVEL_INFO)) {
        mv2_say_once(&context->said, mv2_hash_text(args->coll_type, reason), "declined %s: %s",
                     mv2_call_name(args), reason);
    }
    return status;
}

/* A task with the call's plan, left in `*created`. */
__attribute__((noinline)) static ucc_status_t
read_call(mv2_team_t *team, const ucc_coll_args_t *args, struct mv2_abi_coll_task **created)
{
    mv2_context_t *context = mv2_context_of(team);
    mv2_task_t *task = take_task(context);
    if (task == NULL) {
        return turn_down(team, args, UCC_ERR_NO_MEMORY, "out of memory");
    }
    mv2_request_t request;
    const char *reason = NULL;
    ucc_status_t status = mv2_read_arguments(team, args, &request, &task->run.reduction, &reason);
    if (status == UCC_OK) {
        task->cached = mv2_plan_get(&team->roster->plans, &request, &reason);
        status = task->cached != NULL ? UCC_OK : UCC_ERR_NO_RESOURCE;
    }
    if (status != UCC_OK) {
        keep_for_reuse(context, task);
        return turn_down(team, args, status, reason);
    }
    task->run.plan = task->cached->plan;
    task->run.peers = team->roster->peers;
    task->run.buffers[MV2_SCRATCH] = task->small_scratch;
    task->run.cancellable = args->flags & UCC_COLL_ARGS_FLAG_TIMEOUT;
    task->berth = mv2_spelling_says_all(args, mv2_collectives[request.collective].varying)
                      ? &context->last_tasks[request.collective]
                      : NULL;
    *created = &task->super;
    return UCC_OK;
}

__attribute__((noinline)) static ucc_status_t borrow_scratch(mv2_team_t *team, mv2_task_t *task,
                                                             const ucc_coll_args_t *args)
{
    mv2_run_t *run = &task->run;
    run->buffers[MV2_SCRATCH] = mv2_scratch_take(&run->engine->scratch, run->plan->scratch_bytes);
    if (run->buffers[MV2_SCRATCH] != NULL) {
        return UCC_OK;
    }
    retire(mv2_context_of(team), task);
    return turn_down(team, args, UCC_ERR_NO_MEMORY, "out of memory for its scratch space");
}

/* With the context locked. */
static inline ucc_status_t prepare(mv2_team_t *team, const ucc_coll_args_t *args,
                                   struct mv2_abi_coll_task **created)
{
    mv2_task_t **berth = &mv2_context_of(team)->last_tasks[mv2_collective_of(args)];
    mv2_task_t *task = *berth;
    ucc_status_t status = UCC_OK;

    if (task != NULL && task->cached->shelf == &team->roster->plans &&
        mv2_repeats(&task->super.bargs.args, args)) {
        *berth = NULL;
    } else if ((status = read_call(team, args, created)) == UCC_OK) {
        task = (mv2_task_t *)*created;
    } else {
        return status;
    }
    if (borrows_scratch(task) && (status = borrow_scratch(team, task, args)) != UCC_OK) {
        return status;
    }
    task->run.buffers[MV2_SRC] = args->src.info.buffer;
    task->run.buffers[MV2_DST] = args->dst.info.buffer;
    task->started = false;
    number_call(team, task, args);
    team->users++;
    *created = &task->super;
    return UCC_OK;
}

ucc_status_t mv2_task_init(struct mv2_abi_base_coll_args *args, struct mv2_abi_base_team *base,
                           struct mv2_abi_coll_task **created)
{
    mv2_team_t *team = (mv2_team_t *)base;
    mv2_context_t *context = mv2_context_of(team);

    mv2_lock(context);
    const ucc_status_t status = prepare(team, &args->args, created);
    mv2_unlock(context);
    if (status == UCC_OK) {
        struct mv2_abi_coll_task *task = *created;
        ucc_coll_task_init(task, args, base);
        task->post = mv2_task_post;
        task->progress = mv2_task_progress;
        task->finalize = finalize;
    }
    return status;
}

ucc_status_t mv2_task_decline(struct mv2_abi_base_coll_args *args, struct mv2_abi_base_team *base,
                              struct mv2_abi_coll_task **created)
{
    mv2_team_t *team = (mv2_team_t *)base;
    (void)created;
    mv2_lock(mv2_context_of(team));
    turn_down(team, &args->args, UCC_ERR_NOT_SUPPORTED, "its team has processes of several jobs");
    mv2_unlock(mv2_context_of(team));
    return UCC_ERR_NOT_SUPPORTED;
}

void mv2_tasks_release(mv2_context_t *context)
{
    while (context->abandoned_tasks != NULL) {
        mv2_task_t *task = context->abandoned_tasks;
        context->abandoned_tasks = task->next_spare;
        return_scratch(context, task);
        retire(context, task);
    }
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        if (context->last_tasks[collective] != NULL) {
            retire(context, context->last_tasks[collective]);
        }
    }
    while (context->spare_tasks != NULL) {
        mv2_task_t *task = context->spare_tasks;
        context->spare_tasks = task->next_spare;
        ucc_coll_task_destruct(&task->super);
        free(task);
    }
}
