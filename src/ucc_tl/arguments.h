/* From UCC's arguments to the core's. */
#ifndef MV2_UCC_TL_ARGUMENTS_H
#define MV2_UCC_TL_ARGUMENTS_H

#include "ucc_tl/team.h"

static inline mv2_collective_t mv2_collective_of(const ucc_coll_args_t *args)
{
    return (mv2_collective_t)__builtin_ctz(args->coll_type);
}

/* False if no key can stand for the call. Counts behind a pointer, and a user's datatype behind its
 * handle, can change unseen. Arguments that mean nothing on this rank are taken too, which at worst
 * costs a translation. */
static inline bool mv2_key_of(const ucc_coll_args_t *args, mv2_call_key_t *key)
{
    const uint64_t varying = UCC_COLL_TYPE_ALLGATHERV | UCC_COLL_TYPE_ALLTOALLV |
                             UCC_COLL_TYPE_GATHERV | UCC_COLL_TYPE_REDUCE_SCATTERV |
                             UCC_COLL_TYPE_SCATTERV;
    const ucc_coll_buffer_info_t *src = &args->src.info;
    const ucc_coll_buffer_info_t *dst = &args->dst.info;
    const uint64_t operation = args->op;

    *key = (mv2_call_key_t){{src->count, dst->count, args->flags,
                             args->root << 40 | operation << 32 | src->datatype << 24 |
                                 dst->datatype << 16 | args->coll_type}};
    return !(args->coll_type & varying) && !(args->flags & UCC_COLL_ARGS_FLAG_PERSISTENT) &&
           !(args->mask & (UCC_COLL_ARGS_FIELD_TAG | UCC_COLL_ARGS_FIELD_ACTIVE_SET)) &&
           (src->datatype | dst->datatype | operation) <= UINT8_MAX && args->root < 1 << 24 &&
           src->mem_type == UCC_MEMORY_TYPE_HOST && dst->mem_type == UCC_MEMORY_TYPE_HOST;
}

/* It reads no argument that means nothing on this rank. UCC_ERR_NOT_SUPPORTED declines the call,
 * and UCC_ERR_INVALID_PARAM is the caller's mistake. Either comes with a `*reason`. */
ucc_status_t mv2_translate_arguments(const mv2_tl_team_t *team, const ucc_coll_args_t *args,
                                     mv2_arguments_t *arguments, const char **reason);

#endif
