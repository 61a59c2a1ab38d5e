/* UCC's datatypes and operations, in the core's terms. */
#ifndef MV2_UCC_TL_DATATYPES_H
#define MV2_UCC_TL_DATATYPES_H

#include "core/mv2.h"
#include "ucc_tl/abi.h"

/* 0 if the type is unknown or not contiguous. */
uint64_t mv2_datatype_size(ucc_datatype_t type);

/* For a type that has a size. Returns NULL, or else why there is no such reduction. */
const char *mv2_find_reduction(ucc_datatype_t type, ucc_reduction_op_t operation,
                               bool under_open_mpi, mv2_arguments_t *arguments);

#endif
