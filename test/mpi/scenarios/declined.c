/* What mv2 leaves to Open MPI. report.sh knows how many calls each scenario makes. */
#include "mpi/scenarios/scenario.h"

static void scans(void)
{
    const int one = 1;
    MPI_Request request;
    int sums[3];

    MPI_Scan(&one, &sums[0], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Iscan(&one, &sums[1], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Exscan(&one, &sums[2], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_int("the scan", sums[0], rank + 1);
    expect_int("the non-blocking scan", sums[1], rank + 1);
    expect_int("the exclusive scan", rank > 0 ? sums[2] : 0, rank);
}

static void alltoallw(void)
{
    int sent[MAX_RANKS], received[MAX_RANKS], ones[MAX_RANKS], offsets[MAX_RANKS];
    MPI_Datatype ints[MAX_RANKS];

    for (int i = 0; i < ranks; i++) {
        sent[i] = 10 * rank + i;
        ones[i] = 1;
        offsets[i] = i * (int)sizeof(int);
        ints[i] = MPI_INT;
    }
    MPI_Alltoallw(sent, ones, offsets, ints, received, ones, offsets, ints, MPI_COMM_WORLD);
    for (int i = 0; i < ranks; i++) {
        expect_int("a block", received[i], 10 * i + rank);
    }
}

/* A ring in which each rank hears from the one before it. */
static void neighbours(void)
{
    const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks, one = 1, zero = 0;
    const MPI_Aint start = 0;
    MPI_Datatype type = MPI_INT;
    MPI_Request request;
    MPI_Comm ring;
    int heard[6];

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &one, 1, &next, &one,
                                   MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_allgather(&rank, 1, type, &heard[0], 1, type, ring);
    MPI_Neighbor_allgatherv(&rank, 1, type, &heard[1], &one, &zero, type, ring);
    MPI_Neighbor_alltoall(&rank, 1, type, &heard[2], 1, type, ring);
    MPI_Neighbor_alltoallv(&rank, &one, &zero, type, &heard[3], &one, &zero, type, ring);
    MPI_Neighbor_alltoallw(&rank, &one, &start, &type, &heard[4], &one, &start, &type, ring);
    MPI_Ineighbor_allgather(&rank, 1, type, &heard[5], 1, type, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < MV2_COUNT_OF(heard); i++) {
        expect_int("the neighbour", heard[i], previous);
    }
    MPI_Comm_free(&ring);
}

static void persistent(void)
{
    MPI_Request request;
    int own = 0, all[MAX_RANKS];

    MPI_Allgather_init(&own, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int turn = 0; turn < 3; turn++) {
        own = 10 * turn + rank;
        MPI_Start(&request);
        call_run(on_ints(ALLGATHER, MPI_COMM_WORLD, 1));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect_int("the last block", all[ranks - 1], 10 * turn + ranks - 1);
    }
    MPI_Request_free(&request);
}

static void intercommunicator(void)
{
    MPI_Comm both = even_to_odd();
    int sent[MAX_RANKS], received[MAX_RANKS], others;

    MPI_Comm_remote_size(both, &others);
    for (int i = 0; i < others; i++) {
        sent[i] = rank;
    }
    witness_begin_on(both);
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, both);
    expect_declined();
    for (int i = 0; i < others; i++) {
        expect_int("a rank of the other side", received[i], 2 * i + 1 - rank % 2);
    }
    MPI_Comm_free(&both);
}

static void one_rank(void)
{
    call_run(on_ints(SCATTER, MPI_COMM_SELF, 3));
}

/* Open MPI's han, on its first call of each kind, may rewrite the communicator's table. */
static void still_served_afterwards(void)
{
    expect_all_served(MPI_COMM_WORLD);
}

const scenario_t declined_scenarios[] = {
    SCENARIO(scans),
    SCENARIO(alltoallw),
    SCENARIO(neighbours),
    SCENARIO(persistent),
    SCENARIO(intercommunicator),
    SCENARIO(one_rank),
    SCENARIO(still_served_afterwards),
    {0},
};
