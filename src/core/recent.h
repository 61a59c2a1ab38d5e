/* The tasks of recent calls, by their team and key. A repeated call starts its task
 * again, and so skips its arguments and the search for its plan. A task leaves the table while it
 * waits. All of this needs the context locked. */
#ifndef MV2_CORE_RECENT_H
#define MV2_CORE_RECENT_H

#include "core/task.h"

static inline mv2_task_t **mv2_recent_slot(const mv2_team_t *team, const mv2_call_key_t *key)
{
    const uint64_t *words = key->words;
    const uint64_t sum = (uintptr_t)team + words[0] + 2 * words[1] + 4 * words[2] + words[3];
    return &team->context->recent[sum * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MV2_RECENT_BITS)];
}

static inline bool mv2_recent_has_expired(const mv2_task_t *task)
{
    return task->generation != NULL &&
           atomic_load_explicit(task->generation, memory_order_relaxed) != task->own_generation;
}

static inline bool mv2_recent_matches(const mv2_task_t *task, const mv2_team_t *team,
                                      const mv2_call_key_t *key)
{
    const uint64_t *kept = task->key.words;
    const uint64_t *words = key->words;
    return task->team == team && kept[0] == words[0] && kept[1] == words[1] &&
           kept[2] == words[2] && kept[3] == words[3] && !mv2_recent_has_expired(task);
}

/* Takes a task that has its key and has ended well, in the place of any other, or releases it. */
void mv2_recent_add(mv2_task_t *task);

void mv2_recent_forget(const mv2_team_t *team);

#endif
