/* A UCC task: one collective call, from its init to its finalize. */
#ifndef MV2_UCC_TL_TASK_H
#define MV2_UCC_TL_TASK_H

#include "ucc_tl/team.h"

/* It lies in the room of the core's task. */
typedef struct mv2_tl_task {
    struct mv2_abi_coll_task super;
    mv2_task_t *core;
    mv2_status_t status; /* known before UCC is told, if its queue must complete the task */
} mv2_tl_task_t;

mv2_abi_coll_init_fn mv2_tl_task_init;

#endif
