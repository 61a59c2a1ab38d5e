/* A task from its start to its end. All of this needs the context locked. */
#ifndef MV2_CORE_PROGRESS_H
#define MV2_CORE_PROGRESS_H

#include "core/task.h"

/* The part of a start that cannot be put off: the call's number, its clock and its staging. */
void mv2_task_post(mv2_task_t *task);

/* The rest: it takes the steps that end at once. */
mv2_status_t mv2_task_launch(mv2_task_t *task);

/* Both parts and a first turn, for a task whose caller will test it. */
mv2_status_t mv2_task_start_attended(mv2_task_t *task, bool waits_a_little);

/* It leaves `*idle` set if the turn has ended for lack of anything to do. */
mv2_status_t mv2_task_turn(mv2_task_t *task, bool *idle);

/* Before its caller hears of a task's status: if that is MV2_OK, copies a staged result to where it
 * belongs. That may be a device, so only the program's threads do it. */
mv2_status_t mv2_task_deliver(mv2_task_t *task, mv2_status_t status);

/* Shows an idle task to the watchdog, and to the watch for sizes that differ. */
void mv2_task_watch(mv2_task_t *task);

/* After a poll that moved nothing: lets other threads in, and perhaps other processes. True once it
 * is time for the caller to see to other things. */
bool mv2_pause_polling(mv2_context_t *context);

/* Frees a team that has no task under way. */
void mv2_team_close(mv2_team_t *team);

#endif
