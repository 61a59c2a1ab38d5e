/* A task from its post to its end. */
#include "base/clock.h"
#include "ucc_tl/fate.h"
#include "ucc_tl/task_state.h"

/* A poll of the queue moves this much at most, so that other tasks get their turn. */
enum { MOVES_PER_TURN = 64 };

/* True if the run has ended already. */
static inline bool start(mv2_task_t *task, const mv2_team_t *team, bool eager)
{
    task->started = true;
    task->run.tag = mv2_run_tag(team->joiner.key, task->number);
    return mv2_run_start(&task->run, eager);
}

static inline bool is_reported(const mv2_task_t *task)
{
    return __builtin_expect(task->cached->charge.tally != NULL, 0);
}

/* What may come before the run: the team's key, and the check. True if anything moved. */
__attribute__((noinline)) static bool step_towards_start(mv2_task_t *task)
{
    mv2_team_t *team = mv2_team_of(task);
    if (!team->joiner.joined) {
        return mv2_join_progress(&team->roster->join, &team->joiner);
    }
    team->starts_at_once = !mv2_context_of(team)->checks;
    if (!team->starts_at_once && task->check == NULL) {
        task->super.finalize = mv2_task_finalize_checked;
        task->check =
            mv2_check_begin(team, &task->cached->request, &task->super.bargs.args, task->number);
        return task->check != NULL;
    }
    const mv2_check_state_t state =
        task->check ? mv2_check_progress(task->check) : MV2_CHECK_PASSED;
    if (state == MV2_CHECK_WAITS || state == MV2_CHECK_MOVED) {
        return state == MV2_CHECK_MOVED;
    }
    mv2_check_end(&task->check);
    task->misfit = state == MV2_CHECK_FAILED;
    if (!task->misfit) {
        start(task, team, false);
    }
    return !task->misfit;
}

/* True if anything moved. */
static inline bool step(mv2_task_t *task)
{
    return task->started ? mv2_run_progress(&task->run) : step_towards_start(task);
}

__attribute__((cold, noinline)) static ucc_status_t fail(mv2_task_t *task)
{
    if (!task->misfit) {
        return mv2_fate_fail_call(mv2_team_of(task), mv2_call_name(&task->super.bargs.args));
    }
    task->misfit = false;
    if (mv2_context_of(mv2_team_of(task))->under_open_mpi) {
        mv2_end_job();
    }
    return UCC_ERR_INVALID_PARAM;
}

__attribute__((cold, noinline)) static void show_to_watchdog(mv2_task_t *task)
{
    const mv2_team_t *team = mv2_team_of(task);
    mv2_stall_t stall = {team, &task->cached->request, task->number, &task->run,
                         .has_timeout = task->run.cancellable};
    if (task->check != NULL) {
        stall.run = mv2_check_run(task->check);
        stall.prelude = "the check";
    } else if (!task->started) {
        stall.run = mv2_join_run(&team->roster->join, &team->joiner);
        stall.prelude = "the team's key has come from its rank 0";
    }
    mv2_watchdog_look(&task->vigil, &stall);
}

/* After the run has ended. */
static inline ucc_status_t finish(const mv2_task_t *task)
{
    const mv2_run_t *run = &task->run;
    if (run->reduction.divide != NULL) {
        const mv2_span_t result = task->cached->result;
        run->reduction.divide(mv2_span_address(run, result), result.length,
                              mv2_team_of(task)->roster->size);
    }
    if (is_reported(task)) {
        mv2_charge_apply(&task->cached->charge, task->posted_at);
    }
    return UCC_OK;
}

/* Runs the task, with the context locked, while it moves. If `eager`, it also waits a little. */
__attribute__((noinline)) static ucc_status_t drive(mv2_context_t *context, mv2_task_t *task,
                                                    bool eager)
{
    mv2_engine_t *engine = &context->engine;
    for (unsigned moves = 0; eager || moves < MOVES_PER_TURN; moves++) {
        if (step(task)) {
            engine->idle_polls = 0;
            if (task->started && mv2_run_ended(&task->run)) {
                return finish(task);
            }
            continue;
        }
        if (mv2_failed(&engine->failure) || task->misfit) {
            return fail(task);
        }
        const mv2_patience_t patience = mv2_engine_idle(engine);
        mv2_unlock(context);
        if (patience.yield) {
            sched_yield();
        }
        mv2_lock(context);
        if (!eager || patience.exceeded) {
            break;
        }
    }
    return UCC_INPROGRESS;
}

void mv2_task_progress(struct mv2_abi_coll_task *base)
{
    mv2_task_t *task = (mv2_task_t *)base;
    mv2_context_t *context = mv2_context_of(mv2_team_of(task));
    mv2_lock(context);
    task->outcome = task->outcome == UCC_INPROGRESS ? drive(context, task, false) : task->outcome;
    if (task->outcome == UCC_INPROGRESS && context->engine.idle_polls > 0 &&
        mv2_watchdog_is_due(&task->vigil)) {
        show_to_watchdog(task);
    }
    base->status = task->outcome;
    mv2_unlock(context);
}

/* Whether completing the task takes no more than its status and callback. */
static inline bool completes_simply(const struct mv2_abi_coll_task *base)
{
    return base->schedule == NULL && base->executor == NULL &&
           base->bargs.asymmetric_save_info.scratch == NULL && base->em_list.next == &base->em_list;
}

/* Open MPI sets the hint on blocking calls, which have nothing better to do than wait. */
static inline bool is_eager(const mv2_task_t *task)
{
    return task->super.bargs.args.flags & UCC_COLL_ARGS_HINT_OPTIMIZE_LATENCY;
}

/* For a post that has not ended at once. */
__attribute__((noinline)) static ucc_status_t carry_on(mv2_task_t *task)
{
    mv2_context_t *context = mv2_context_of(mv2_team_of(task));
    task->started = mv2_team_of(task)->starts_at_once;
    context->engine.idle_polls = 0;
    return drive(context, task, is_eager(task));
}

/* Flattened, as the calls between modules would be a tenth of a small collective. */
__attribute__((flatten)) ucc_status_t mv2_task_post(struct mv2_abi_coll_task *base)
{
    mv2_task_t *task = (mv2_task_t *)base;
    mv2_team_t *team = mv2_team_of(task);
    mv2_context_t *context = mv2_context_of(team);

    if (is_reported(task)) {
        task->posted_at = mv2_nanoseconds();
    }
    mv2_lock(context);
    if (task->numbered_at_post) {
        task->number = team->calls++;
    }
    if (team->starts_at_once && start(task, team, is_eager(task))) {
        task->outcome = finish(task);
    } else {
        task->outcome = carry_on(task);
    }
    mv2_unlock(context);

    if (task->outcome == UCC_OK && completes_simply(base)) {
        /* Once the status is out, or the callback runs, the task may be finalized. */
        const ucc_coll_callback_t callback = base->cb;
        const bool calls_back = base->flags & MV2_ABI_COLL_TASK_FLAG_CB;
        base->status = UCC_OK;
        __atomic_store_n(&base->super.status, UCC_OK, __ATOMIC_RELEASE);
        if (calls_back) {
            callback.cb(callback.data, UCC_OK);
        }
        return UCC_OK;
    }
    struct mv2_abi_progress_queue_head *queue = context->super.super.ucc_context->pq;
    task->vigil.next_look = 0;
    base->status = base->super.status = UCC_INPROGRESS;
    queue->enqueue(queue, base);
    return UCC_OK;
}
