/* The inside of a task, which task.c sets up and posting.c runs. */
#ifndef MV2_UCC_TL_TASK_STATE_H
#define MV2_UCC_TL_TASK_STATE_H

#include "ucc_tl/arguments.h"
#include "ucc_tl/check.h"
#include "ucc_tl/watchdog.h"

typedef struct mv2_task {
    struct mv2_abi_coll_task super;
    mv2_cached_plan_t *cached;
    uint64_t number; /* alike on all ranks */
    bool numbered_at_post;
    bool started;
    ucc_status_t outcome; /* known before UCC is told, if the queue must complete it */
    uint64_t posted_at;   /* for the job report only */
    struct mv2_task *next_spare;
    struct mv2_task **berth; /* where it waits for its call to be repeated, or NULL */
    mv2_run_t run;
    _Alignas(max_align_t) char small_scratch[128];
    mv2_check_t *check; /* while one is under way */
    bool misfit;        /* the check has failed, and the caller is yet to hear of it */
    mv2_vigil_t vigil;
} mv2_task_t;

static inline mv2_team_t *mv2_team_of(const mv2_task_t *task)
{
    return (mv2_team_t *)task->super.team;
}

static inline const char *mv2_call_name(const ucc_coll_args_t *args)
{
    return mv2_collectives[mv2_collective_of(args)].name;
}

/* posting.c */
ucc_status_t mv2_task_post(struct mv2_abi_coll_task *base);
void mv2_task_progress(struct mv2_abi_coll_task *base);

/* task.c. It replaces the usual finalize, so that one need not look for a check. */
ucc_status_t mv2_task_finalize_checked(struct mv2_abi_coll_task *base);

#endif
