/* Datatypes, values to fill buffers with, and the reductions to expect of them. */
#ifndef MV2_TEST_UCC_DATA_H
#define MV2_TEST_UCC_DATA_H

#include <stdbool.h>
#include <ucc/api/ucc.h>

#include "engine/kernels/kernels.h"

typedef struct type {
    const char *name;
    ucc_datatype_t handle;
    size_t bytes;
    mv2_type_t kernel; /* MV2_TYPE_COUNT if there is none */
} type_t;

extern const type_t predefined_types[UCC_DT_PREDEFINED_LAST];

static inline const type_t *predefined(ucc_datatype_t handle)
{
    return &predefined_types[handle >> UCC_DATATYPE_SHIFT];
}

/* A user-defined type of at least 2 bytes, with UCC_GENERIC_DT_OPS_FLAG_ `flags`. Its reduction is
 * associative but not commutative, and needs whole elements. Release with ucc_dt_destroy. */
type_t user_type(size_t bytes, uint64_t flags);

/* Whether UCC's CPU code has this reduction. */
bool is_reducible(const type_t *type, ucc_reduction_op_t op);

/* Values that depend on `key` alone, and that `op` reduces to the same bits in any bracketing. */
void data_fill(const type_t *type, ucc_reduction_op_t op, uint64_t key, void *data, size_t count);

/* Folds `right` into `left`. Predefined types use the portable kernels, which have their own test.
 */
void data_combine(const type_t *type, ucc_reduction_op_t op, void *left, const void *right,
                  size_t count);

/* What remains to be done once the values of all `ranks` are combined. */
void data_conclude(const type_t *type, ucc_reduction_op_t op, void *data, size_t count,
                   unsigned ranks);

#endif
