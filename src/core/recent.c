#include "core/recent.h"

#include "core/user_operation.h"

/* The plan cache cannot free a plan that a task holds. A call with a longer one would gain little.
 */
enum { MAX_PLAN_BYTES = 16 << 10 };

static bool is_worth_keeping(const mv2_task_t *task)
{
    return task->staging == NULL && task->cached->bytes <= MAX_PLAN_BYTES;
}

static mv2_task_t **claim_slot(mv2_team_t *team, const mv2_call_key_t *key)
{
    mv2_task_t **slot = mv2_recent_slot(team, key);
    const size_t index = (size_t)(slot - team->context->recent);
    team->recent_slots[index / 64] |= UINT64_C(1) << index % 64;
    return slot;
}

void mv2_recent_add(mv2_task_t *task, const mv2_call_key_t *key)
{
    /* Many teams make one call only, and would push out those that are repeated. */
    if (!is_worth_keeping(task) || task->number == MV2_FIRST_NUMBER) {
        mv2_task_release(task);
        return;
    }
    mv2_task_t **slot = claim_slot(task->team, key);
    if (*slot != NULL) {
        mv2_task_release(*slot);
    }
    task->is_simple = mv2_run_is_simple(&task->run) && task->team->starts_at_once &&
                      task->run.buffers[MV2_SCRATCH] == task->small_scratch &&
                      task->run.reduction.divide == NULL && task->cached->charge.tally == NULL;
    mv2_task_return_scratch(task);
    task->key = *key;
    task->numbered_at_start = true;
    *slot = task;
}

void mv2_recent_forget(const mv2_team_t *team)
{
    for (size_t word = 0; word < MV2_COUNT_OF(team->recent_slots); word++) {
        for (uint64_t bits = team->recent_slots[word]; bits != 0; bits &= bits - 1) {
            mv2_task_t **slot = &team->context->recent[64 * word + (size_t)__builtin_ctzll(bits)];
            if (*slot != NULL && (*slot)->team == team) {
                mv2_task_release(*slot);
                *slot = NULL;
            }
        }
    }
}

void mv2_task_remember(mv2_task_t *task, mv2_call_key_t key)
{
    if (is_worth_keeping(task)) {
        task->key = key;
        mv2_lock(task->team->context);
        task->slot = claim_slot(task->team, &key);
        mv2_unlock(task->team->context);
    }
}

mv2_task_t *mv2_task_recall(mv2_team_t *team, mv2_call_key_t key, void *src, void *dst)
{
    mv2_context_t *context = team->context;
    mv2_task_t **slot = mv2_recent_slot(team, &key);

    mv2_lock(context);
    mv2_task_t *task = *slot;
    if (task != NULL && mv2_recent_matches(task, team, &key) &&
        mv2_reduction_is_current(&task->run.reduction) && mv2_task_borrow_scratch(task)) {
        *slot = NULL;
        task->run.buffers[MV2_SRC] = src;
        task->run.buffers[MV2_DST] = dst;
        if (!task->numbered_at_start) {
            task->number = team->calls++;
        }
    } else {
        task = NULL;
    }
    mv2_unlock(context);
    return task;
}

void mv2_task_free(mv2_task_t *task)
{
    mv2_context_t *context = task->team->context;
    mv2_task_t *leaving = task;

    mv2_lock(context);
    if (task->slot != NULL && mv2_run_ended(&task->run) && task->check == NULL) {
        mv2_task_return_scratch(task);
        leaving = *task->slot;
        *task->slot = task;
    }
    if (leaving != NULL) {
        mv2_task_release(leaving);
    }
    mv2_unlock(context);
}
