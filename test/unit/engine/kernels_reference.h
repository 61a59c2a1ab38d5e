/* What the kernels must compute, one element at a time and by other means than theirs. */
#ifndef MV2_TEST_KERNELS_REFERENCE_H
#define MV2_TEST_KERNELS_REFERENCE_H

#include <stdbool.h>

#include "engine/kernels/kernels.h"

enum { REFERENCE_MAX_BYTES = 2 * sizeof(long double), REFERENCE_EDGE_CASES = 13 };

size_t reference_bytes(mv2_type_t type);
bool reference_defines(mv2_type_t type, mv2_operation_t operation);

/* Writes one of the type's edge cases, or from REFERENCE_EDGE_CASES on an ordinary value. */
void reference_sample(mv2_type_t type, void *element, uint64_t which);

void reference_combine(mv2_type_t type, mv2_operation_t operation, void *target, const void *left,
                       const void *right);
void reference_divide(mv2_type_t type, void *element, uint32_t divisor);

/* Tells zeros apart by sign, but takes all NaNs as equal. */
bool reference_equal(mv2_type_t type, const void *a, const void *b);

#endif
