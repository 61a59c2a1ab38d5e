/* The arguments of a collective's last call. Programs repeat their calls, and one that is spelt
 * the same needs no second reading. */
#ifndef MV2_UCC_TL_LAST_CALL_H
#define MV2_UCC_TL_LAST_CALL_H

#include "engine/reduction.h"
#include "ucc_tl/abi.h"

/* Starts out zeroed. It goes with the latest plan of its collective. */
typedef struct mv2_last_call {
    bool known;
    ucc_reduction_op_t op;
    uint64_t mask, flags, root;
    ucc_coll_buffer_info_t src, dst;
    mv2_reduction_t reduction;
} mv2_last_call_t;

static inline bool mv2_same_side(const ucc_coll_buffer_info_t *a, const ucc_coll_buffer_info_t *b)
{
    return a->count == b->count && a->datatype == b->datatype && a->mem_type == b->mem_type;
}

/* Arguments that mean nothing on this rank are compared too, which at worst costs a reading. */
static inline bool mv2_repeats(const mv2_last_call_t *last, const ucc_coll_args_t *args)
{
    return last->known && last->mask == args->mask && last->flags == args->flags &&
           last->root == args->root && last->op == args->op &&
           mv2_same_side(&last->src, &args->src.info) && mv2_same_side(&last->dst, &args->dst.info);
}

/* Counts behind a pointer, and a user's datatype behind its handle, can change unseen. */
static inline void mv2_remember(mv2_last_call_t *last, const ucc_coll_args_t *args, bool varying,
                                const mv2_reduction_t *reduction)
{
    const ucc_datatype_t types = args->src.info.datatype | args->dst.info.datatype;
    last->known = !varying && (types & UCC_DATATYPE_CLASS_MASK) == UCC_DATATYPE_PREDEFINED;
    if (last->known) {
        *last = (mv2_last_call_t){true,       args->op,       args->mask,     args->flags,
                                  args->root, args->src.info, args->dst.info, *reduction};
    }
}

#endif
