/* UCC's datatypes and operations, in the engine's terms. */
#ifndef MV2_UCC_TL_DATATYPES_H
#define MV2_UCC_TL_DATATYPES_H

#include "ucc_tl/context.h"

/* 0 if the type is unknown or not contiguous. */
uint64_t mv2_datatype_size(ucc_datatype_t type);

/* For a type that has a size. Returns NULL, or else why there is no such reduction. */
const char *mv2_find_reduction(const mv2_context_t *context, ucc_datatype_t type,
                               ucc_reduction_op_t operation, mv2_reduction_t *reduction);

#endif
