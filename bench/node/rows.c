#include "rows.h"

#include <string.h>

const row_traits_t row_traits[ROWS] = {
    [BARRIER] = {"barrier", .in = NOTHING, .out = NOTHING},
    [BCAST] = {"bcast", .in = ONE_AT_ROOT, .out = ONE_BUT_AT_ROOT},
    [REDUCE] = {"reduce", .in = ONE, .out = ONE_AT_ROOT, .terms = ALL_RANKS},
    [ALLREDUCE] = {"allreduce", .in = ONE, .out = ONE, .terms = ALL_RANKS},
    [REDUCE_SCATTER] = {"reduce_scatter", .in = EACH, .out = ONE, .terms = ALL_RANKS},
    [GATHER] = {"gather", .in = ONE, .out = EACH_AT_ROOT},
    [SCATTER] = {"scatter", .in = EACH_AT_ROOT, .out = ONE},
    [ALLGATHER] = {"allgather", .in = ONE, .out = EACH},
    [ALLGATHERV] = {"allgatherv", .in = ONE, .out = EACH},
    [ALLTOALL] = {"alltoall", .in = EACH, .out = EACH},
    [ALLTOALLV] = {"alltoallv", .in = EACH, .out = EACH},
    [ALLTOALLW] = {"alltoallw", .in = EACH, .out = EACH, .data = SLABS},
    [ALLTOALLW_PENCIL] = {"alltoallw_pencil", .in = EACH, .out = EACH, .data = PENCILS},
    [BCAST_VECTOR] = {"bcast_vector", .in = ONE_AT_ROOT, .out = ONE_BUT_AT_ROOT, .data = VECTOR},
    [ALLGATHER_VECTOR] = {"allgather_vector", .in = ONE, .out = EACH, .data = VECTOR},
    [SCAN] = {"scan", .in = ONE, .out = ONE, .terms = UP_TO_OWN},
    [EXSCAN] = {"exscan", .in = ONE, .out = ONE_BUT_AT_ROOT, .terms = BELOW_OWN},
    [ALLREDUCE_MAXLOC] = {"allreduce_maxloc", .in = ONE, .out = ONE, .data = PAIRS},
    [ALLREDUCE_USER] = {"allreduce_user", .in = ONE, .out = ONE, .terms = ALL_RANKS},
    [NEIGHBOR_ALLTOALL] = {"neighbor_alltoall", .in = TWO, .out = TWO},
    [IALLREDUCE] = {"iallreduce", .in = ONE, .out = ONE, .terms = ALL_RANKS},
    [IBCAST] = {"ibcast", .in = ONE_AT_ROOT, .out = ONE_BUT_AT_ROOT},
    [IALLTOALL] = {"ialltoall", .in = EACH, .out = EACH},
    [ALLREDUCE_INIT] = {"allreduce_init", .in = ONE, .out = ONE, .terms = ALL_RANKS,
                        .persistent = true},
    [BCAST_INIT] = {"bcast_init", .in = ONE_AT_ROOT, .out = ONE_BUT_AT_ROOT, .persistent = true},
    [ALLTOALL_INIT] = {"alltoall_init", .in = EACH, .out = EACH, .persistent = true},
    [ALLTOALLV_SAME] = {"alltoallv_same", .in = EACH, .out = EACH, .data = UNEVEN},
    [ALLTOALLV_NEW] = {"alltoallv_new", .in = EACH, .out = EACH, .data = UNEVEN},
    [DUP_ALLREDUCE_FREE] = {"dup_allreduce_free", .in = ONE, .out = ONE, .terms = ALL_RANKS},
    [PENDING] = {"pending", .in = ONE, .out = ONE, .terms = ALL_RANKS},
};

row_t row_of(const char *cell)
{
    for (row_t row = 0; row < ROWS; row++) {
        const size_t length = strlen(row_traits[row].name);
        if (strncmp(cell, row_traits[row].name, length) == 0 && cell[length] == ':') {
            return row;
        }
    }
    return ROWS;
}
