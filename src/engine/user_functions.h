/* How a front end lets mv2 run operations of MPI's kind, which a program has defined. */
#ifndef MV2_ENGINE_USER_FUNCTIONS_H
#define MV2_ENGINE_USER_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* In bytes, as MPI means them. */
typedef struct mv2_type_bounds {
    int64_t lower, extent;
    int64_t true_lower, true_extent;
    uint64_t alignment; /* a power of two */
} mv2_type_bounds_t;

typedef struct mv2_user_functions {
    /* inout = in (+) inout, for at most INT_MAX elements that lie as their type says. It runs on a
     * thread of the program's, with no lock of mv2's held. */
    void (*apply)(const void *operation, const void *type, const void *in, void *inout,
                  uint64_t count);
    bool (*commutes)(const void *operation);
    mv2_type_bounds_t (*bounds)(const void *type);
} mv2_user_functions_t;

#endif
