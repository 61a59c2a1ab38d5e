#include "core/recent.h"

/* The plan cache cannot free a plan that a task holds. A call with a longer one would gain little.
 */
enum { MAX_PLAN_BYTES = 16 << 10 };

void mv2_recent_add(mv2_task_t *task, const mv2_call_key_t *key)
{
    if (task->staging != NULL || task->cached->bytes > MAX_PLAN_BYTES) {
        mv2_task_release(task);
        return;
    }
    mv2_task_t **slot = mv2_recent_slot(task->team, key);
    if (*slot != NULL) {
        mv2_task_release(*slot);
    }
    mv2_task_return_scratch(task);
    task->key = *key;
    task->numbered_at_start = true;
    *slot = task;
}

void mv2_recent_forget(const mv2_team_t *team)
{
    mv2_task_t **recent = team->context->recent;
    for (mv2_task_t **slot = recent; slot < recent + (1 << MV2_RECENT_BITS); slot++) {
        if (*slot != NULL && (*slot)->team == team) {
            mv2_task_release(*slot);
            *slot = NULL;
        }
    }
}
