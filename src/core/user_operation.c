#include "core/user_operation.h"

static _Thread_local unsigned depth;

static void leave(mv2_engine_t *engine)
{
    depth++;
    mv2_unlock(ucs_container_of(engine, mv2_context_t, engine));
}

static void come_back(mv2_engine_t *engine)
{
    mv2_lock(ucs_container_of(engine, mv2_context_t, engine));
    depth--;
}

__attribute__((noinline)) void mv2_user_operation_set(mv2_reduction_t *reduction,
                                                      const mv2_arguments_t *arguments)
{
    const mv2_user_functions_t *functions = arguments->user_functions;
    reduction->kind = MV2_BY_USER_OPERATION;
    reduction->user = (mv2_user_operation_t){
        .functions = functions,
        .operation = arguments->user_operation,
        .type = arguments->user_type,
        .layout = arguments->src.layout != NULL ? arguments->src.layout : arguments->dst.layout,
        .bounds = functions->bounds(arguments->user_type),
        .commutes = functions->commutes(arguments->user_operation),
        .leave = leave,
        .come_back = come_back,
    };
}

bool mv2_is_in_user_operation(void)
{
    return depth > 0;
}
