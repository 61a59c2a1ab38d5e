#include "ucc_tl/datatypes.h"

#include "base/numbers.h"

#define INDEX_OF(type) ((type) >> UCC_DATATYPE_SHIFT)
#define NO_KERNEL MV2_TYPE_COUNT

static const struct {
    uint8_t size;
    uint8_t kernel; /* mv2_type_t */
} predefined[] = {
    [INDEX_OF(UCC_DT_INT8)] = {1, MV2_INT8},
    [INDEX_OF(UCC_DT_INT16)] = {2, MV2_INT16},
    [INDEX_OF(UCC_DT_INT32)] = {4, MV2_INT32},
    [INDEX_OF(UCC_DT_INT64)] = {8, MV2_INT64},
    [INDEX_OF(UCC_DT_INT128)] = {16, NO_KERNEL},
    [INDEX_OF(UCC_DT_UINT8)] = {1, MV2_UINT8},
    [INDEX_OF(UCC_DT_UINT16)] = {2, MV2_UINT16},
    [INDEX_OF(UCC_DT_UINT32)] = {4, MV2_UINT32},
    [INDEX_OF(UCC_DT_UINT64)] = {8, MV2_UINT64},
    [INDEX_OF(UCC_DT_UINT128)] = {16, NO_KERNEL},
    [INDEX_OF(UCC_DT_FLOAT16)] = {2, NO_KERNEL},
    [INDEX_OF(UCC_DT_FLOAT32)] = {4, MV2_FLOAT},
    [INDEX_OF(UCC_DT_FLOAT64)] = {8, MV2_DOUBLE},
    [INDEX_OF(UCC_DT_BFLOAT16)] = {2, MV2_BFLOAT16},
    [INDEX_OF(UCC_DT_FLOAT128)] = {16, sizeof(long double) == 16 ? MV2_LONG_DOUBLE : NO_KERNEL},
    [INDEX_OF(UCC_DT_FLOAT32_COMPLEX)] = {8, MV2_FLOAT_COMPLEX},
    [INDEX_OF(UCC_DT_FLOAT64_COMPLEX)] = {16, MV2_DOUBLE_COMPLEX},
    [INDEX_OF(UCC_DT_FLOAT128_COMPLEX)] = {32, sizeof(long double) == 16 ? MV2_LONG_DOUBLE_COMPLEX
                                                                         : NO_KERNEL},
};

static const uint8_t operations[UCC_OP_LAST] = {
    [UCC_OP_SUM] = MV2_SUM,
    [UCC_OP_PROD] = MV2_PROD,
    [UCC_OP_MAX] = MV2_MAX,
    [UCC_OP_MIN] = MV2_MIN,
    [UCC_OP_LAND] = MV2_LAND,
    [UCC_OP_LOR] = MV2_LOR,
    [UCC_OP_LXOR] = MV2_LXOR,
    [UCC_OP_BAND] = MV2_BAND,
    [UCC_OP_BOR] = MV2_BOR,
    [UCC_OP_BXOR] = MV2_BXOR,
    [UCC_OP_MAXLOC] = MV2_OPERATION_COUNT,
    [UCC_OP_MINLOC] = MV2_OPERATION_COUNT,
    [UCC_OP_AVG] = MV2_SUM,
};

static bool is_generic(ucc_datatype_t type)
{
    return (type & UCC_DATATYPE_CLASS_MASK) == UCC_DATATYPE_GENERIC;
}

static const struct mv2_abi_dt_generic *generic(ucc_datatype_t type)
{
    return (const struct mv2_abi_dt_generic *)(type & ~(ucc_datatype_t)UCC_DATATYPE_CLASS_MASK);
}

static bool has_flag(ucc_datatype_t type, uint64_t flag)
{
    const ucc_generic_dt_ops_t *ops = &generic(type)->ops;
    return (ops->mask & UCC_GENERIC_DT_OPS_FIELD_FLAGS) && (ops->flags & flag);
}

uint64_t mv2_datatype_size(ucc_datatype_t type)
{
    if (is_generic(type)) {
        return has_flag(type, UCC_GENERIC_DT_OPS_FLAG_CONTIG) ? generic(type)->ops.contig_size : 0;
    }
    return INDEX_OF(type) < MV2_COUNT_OF(predefined) ? predefined[INDEX_OF(type)].size : 0;
}

static bool call_user(const void *type, void *target, const void *left, const void *right,
                      uint64_t count)
{
    const struct mv2_abi_dt_generic *user = type;
    const ucc_reduce_cb_params_t params = {.src1 = (void *)left,
                                           .src2 = (void *)right,
                                           .dst = target,
                                           .n_vectors = 1,
                                           .count = count,
                                           .stride = count * user->ops.contig_size,
                                           .dt = (ucc_dt_generic_t *)type,
                                           .cb_ctx = user->ops.reduce.cb_ctx};
    return user->ops.reduce.cb(&params) == UCC_OK;
}

const char *mv2_find_reduction(ucc_datatype_t type, ucc_reduction_op_t operation,
                               bool under_open_mpi, mv2_arguments_t *arguments)
{
    static const char undefined[] = "its operation is not defined for its datatype";
    if (is_generic(type)) {
        arguments->user_combine = call_user;
        arguments->user_type = generic(type);
        return has_flag(type, UCC_GENERIC_DT_OPS_FLAG_REDUCE) ? NULL : undefined;
    }
    if (type == UCC_DT_FLOAT128 && under_open_mpi) {
        return "Open MPI and UCC mean different formats by a 128-bit float";
    }
    const unsigned kernel = predefined[INDEX_OF(type)].kernel;
    if (kernel == NO_KERNEL || operation >= UCC_OP_LAST ||
        operations[operation] == MV2_OPERATION_COUNT) {
        return undefined;
    }
    arguments->type = kernel;
    arguments->operation = operations[operation];
    arguments->flags |= operation == UCC_OP_AVG ? MV2_AVERAGE : 0;
    return mv2_has_kernel(arguments->type, arguments->operation) ? NULL : undefined;
}
