/* A program's own operations. Their functions may block or call MPI, so they run with the context
 * unlocked, and never inside one another unless the program itself asks for that. */
#ifndef MV2_CORE_USER_OPERATION_H
#define MV2_CORE_USER_OPERATION_H

#include "core/context.h"
#include "engine/reduction.h"

void mv2_user_operation_set(mv2_reduction_t *reduction, const mv2_arguments_t *arguments);

/* Whether this thread is inside a user's function. */
bool mv2_is_in_user_operation(void);

/* For a call that is repeated. Its handle may since have gone to another operation, whose function
 * will be found through it; but the plan must still be the one that all ranks would choose. */
static inline bool mv2_reduction_is_current(const mv2_reduction_t *reduction)
{
    const mv2_user_operation_t *user = &reduction->user;
    return reduction->kind != MV2_BY_USER_OPERATION ||
           user->functions->commutes(user->operation) == user->commutes;
}

#endif
