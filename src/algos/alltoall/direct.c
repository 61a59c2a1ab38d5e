/* The alltoalls that send each block straight to its owner. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/exchange.h"

const mv2_algorithm_t mv2_alltoall_scatter_dest_row = {
    .name = "scatter_dest",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "exchange with four peers at a time",
    .cost = "(p-1)(alpha / 4 + n beta)",
    .build = mv2_exchange_batched,
};

const mv2_algorithm_t mv2_alltoall_pairwise_row = {
    .name = "pairwise",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "exchange with one peer at a time",
    .cost = "(p-1)(alpha + n beta)",
    .build = mv2_exchange_pairwise,
};

const mv2_algorithm_t mv2_alltoall_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "send to all and receive from all at once",
    .cost = "alpha + (p-1) n beta",
    .build = mv2_exchange_linear,
};

const mv2_algorithm_t mv2_alltoallv_pairwise_row = {
    .name = "pairwise",
    .roles = MV2_ROLE_FLAT,
    .whole_blocks = true,
    .summary = "exchange with one peer at a time",
    .cost = "(p-1)(alpha + n beta)",
    .build = mv2_exchange_pairwise,
};

const mv2_algorithm_t mv2_alltoallv_linear_row = {
    .name = "linear",
    .roles = MV2_ROLE_FLAT,
    .whole_blocks = true,
    .summary = "send to all and receive from all at once",
    .cost = "alpha + (p-1) n beta",
    .build = mv2_exchange_linear,
};
