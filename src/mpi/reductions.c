#include "mpi/reductions.h"

#include <string.h>

#include "base/numbers.h"

enum { SLOT_BITS = 9, SLOTS = 1 << SLOT_BITS, UNKNOWN = UINT8_MAX };

/* Predefined handles by their hash, with what each means. So sparse that few are out of place. */
static uintptr_t handles[SLOTS];
static uint8_t meanings[SLOTS];

static inline size_t slot_of(uintptr_t handle)
{
    size_t slot = (handle * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - SLOT_BITS);
    while (__builtin_expect(handles[slot] != handle, 0) && handles[slot] != 0) {
        slot = (slot + 1) % SLOTS;
    }
    return slot;
}

static void learn(uintptr_t handle, unsigned meaning)
{
    const size_t slot = slot_of(handle);
    handles[slot] = handle;
    meanings[slot] = (uint8_t)meaning;
}

typedef enum kind { SIGNED, UNSIGNED, REAL, COMPLEX } kind_t;

/* A wider real may be a long double or a quadruple, so its size does not tell. */
static unsigned type_by_size(MPI_Datatype type, kind_t kind)
{
    static const uint8_t types[][5] = {
        [SIGNED] = {MV2_INT8, MV2_INT16, MV2_INT32, MV2_INT64, UNKNOWN},
        [UNSIGNED] = {MV2_UINT8, MV2_UINT16, MV2_UINT32, MV2_UINT64, UNKNOWN},
        [REAL] = {UNKNOWN, UNKNOWN, MV2_FLOAT, MV2_DOUBLE, UNKNOWN},
        [COMPLEX] = {UNKNOWN, UNKNOWN, UNKNOWN, MV2_FLOAT_COMPLEX, MV2_DOUBLE_COMPLEX},
    };
    int size = 0;
    PMPI_Type_size(type, &size);
    for (size_t power = 0; power < MV2_COUNT_OF(types[kind]); power++) {
        if (size == 1 << power) {
            return types[kind][power];
        }
    }
    return UNKNOWN;
}

static void learn_types(const MPI_Datatype *types, size_t count, kind_t kind)
{
    for (size_t index = 0; index < count; index++) {
        if (types[index] != MPI_DATATYPE_NULL) {
            learn((uintptr_t)types[index], type_by_size(types[index], kind));
        }
    }
}

#define LEARN_TYPES(kind, ...)                       \
    learn_types((const MPI_Datatype[]){__VA_ARGS__}, \
                MV2_COUNT_OF(((const MPI_Datatype[]){__VA_ARGS__})), kind)

/* An MPI has these only if its Fortran compiler has. */
static void learn_optional_types(void)
{
#if defined(MPI_INTEGER1) && defined(MPI_INTEGER2) && defined(MPI_INTEGER4) && defined(MPI_INTEGER8)
    LEARN_TYPES(SIGNED, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8);
#endif
#if defined(MPI_LOGICAL1) && defined(MPI_LOGICAL2) && defined(MPI_LOGICAL4) && defined(MPI_LOGICAL8)
    LEARN_TYPES(SIGNED, MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8);
#endif
#if defined(MPI_REAL4) && defined(MPI_REAL8) && defined(MPI_COMPLEX8) && defined(MPI_COMPLEX16)
    LEARN_TYPES(REAL, MPI_REAL4, MPI_REAL8);
    LEARN_TYPES(COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16);
#endif
}

void mv2_mpi_learn_reductions(void)
{
    const MPI_Op operations[MV2_OPERATION_COUNT] = {
        [MV2_SUM] = MPI_SUM,   [MV2_PROD] = MPI_PROD, [MV2_MAX] = MPI_MAX,   [MV2_MIN] = MPI_MIN,
        [MV2_LAND] = MPI_LAND, [MV2_LOR] = MPI_LOR,   [MV2_LXOR] = MPI_LXOR, [MV2_BAND] = MPI_BAND,
        [MV2_BOR] = MPI_BOR,   [MV2_BXOR] = MPI_BXOR,
    };
    memset(meanings, UNKNOWN, sizeof meanings);
    for (mv2_operation_t operation = 0; operation < MV2_OPERATION_COUNT; operation++) {
        learn((uintptr_t)operations[operation], operation);
    }
    LEARN_TYPES(REAL, MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION, MPI_REAL);
    LEARN_TYPES(SIGNED, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR, MPI_INT8_T,
                MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER,
                MPI_LOGICAL);
    LEARN_TYPES(UNSIGNED, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG,
                MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T,
                MPI_UINT64_T, MPI_BYTE, MPI_C_BOOL, MPI_CXX_BOOL);
    LEARN_TYPES((char)-1 < 0 ? SIGNED : UNSIGNED, MPI_CHAR);
    LEARN_TYPES(COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX,
                MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX);
    learn_optional_types();
    learn((uintptr_t)MPI_LONG_DOUBLE, MV2_LONG_DOUBLE);
    learn((uintptr_t)MPI_C_LONG_DOUBLE_COMPLEX, MV2_LONG_DOUBLE_COMPLEX);
    learn((uintptr_t)MPI_CXX_LONG_DOUBLE_COMPLEX, MV2_LONG_DOUBLE_COMPLEX);
}

/* Those of MPI_Type_create_f90_real() and its kin are predefined too, but have no name. */
__attribute__((noinline)) static unsigned type_of_fortran_kind(MPI_Datatype type)
{
    int integers, addresses, types, combiner;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    switch (combiner) {
    case MPI_COMBINER_F90_INTEGER:
        return type_by_size(type, SIGNED);
    case MPI_COMBINER_F90_REAL:
        return type_by_size(type, REAL);
    case MPI_COMBINER_F90_COMPLEX:
        return type_by_size(type, COMPLEX);
    default:
        return UNKNOWN;
    }
}

const char *mv2_mpi_find_reduction(MPI_Datatype type, MPI_Op op, mv2_arguments_t *arguments)
{
    const unsigned operation = meanings[slot_of((uintptr_t)op)];
    if (__builtin_expect(operation >= MV2_OPERATION_COUNT, 0)) {
        return op == MPI_MINLOC || op == MPI_MAXLOC ? "its operation is MPI_MINLOC or MPI_MAXLOC"
                                                    : "its operation is the program's own";
    }
    unsigned kernel = meanings[slot_of((uintptr_t)type)];
    if (__builtin_expect(kernel == UNKNOWN, 0)) {
        kernel = type_of_fortran_kind(type);
    }
    if (__builtin_expect(kernel >= MV2_TYPE_COUNT || !mv2_has_kernel(kernel, operation), 0)) {
        return "mv2 has no kernel for its datatype and operation";
    }
    arguments->type = kernel;
    arguments->operation = operation;
    return NULL;
}
