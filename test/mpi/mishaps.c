/* Programs that go wrong by their own fault, or by their settings.
 * Usage: mishaps NAME. Each prints who served its sums, and checks them. */
#include "base/numbers.h"
#include "mpi/check.h"
#include "mpi/sum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank;

static void nothing(void)
{
    sum_ranks(MPI_COMM_WORLD, "world");
}

/* The first two ranks have a communicator of their own. */
static void nothing_in_a_pair(void)
{
    MPI_Comm pair;

    sum_ranks(MPI_COMM_WORLD, "world");
    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, 0, &pair);
    if (pair != MPI_COMM_NULL) {
        sum_ranks(pair, "pair");
        MPI_Comm_free(&pair);
    }
}

/* On 2 ranks. In place of the gather, rank 1 waits for a message that is never sent. */
static void absent_rank(void)
{
    int own[4] = {0}, all[8];

    sum_ranks(MPI_COMM_WORLD, "world");
    if (rank == 0) {
        MPI_Gather(own, 4, MPI_INT, all, 4, MPI_INT, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(own, 4, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Likewise, but outside MPI. Open MPI would see rank 0's socket close, and race it to end the job
 * with a status of its own. */
static void sleeping_rank(void)
{
    int own[4] = {0}, all[8];

    sum_ranks(MPI_COMM_WORLD, "world");
    while (rank != 0) {
        pause();
    }
    MPI_Gather(own, 4, MPI_INT, all, 4, MPI_INT, 0, MPI_COMM_WORLD);
}

/* Unchecked, both ranks send, and neither notices. */
static void two_roots(void)
{
    int value = rank;

    MPI_Bcast(&value, 1, MPI_INT, rank, MPI_COMM_WORLD);
}

static void two_roots_with_errors_returned(void)
{
    MPI_Request request;
    int value = rank;

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Bcast(&value, 1, MPI_INT, rank, MPI_COMM_WORLD) == MPI_SUCCESS) {
        fail("the broadcast returned no error");
    }
    if (MPI_Ibcast(&value, 1, MPI_INT, rank, MPI_COMM_WORLD, &request) != MPI_SUCCESS ||
        MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS) {
        fail("the error did not come from the wait");
    }
    sum_ranks(MPI_COMM_WORLD, "world");
}

static void truncation(void)
{
    int data[100] = {0};

    MPI_Bcast(data, rank == 0 ? 100 : 50, MPI_INT, 0, MPI_COMM_WORLD);
}

static const struct {
    const char *name;
    void (*run)(void);
} mishaps[] = {
    {"nothing", nothing},
    {"nothing_in_a_pair", nothing_in_a_pair},
    {"absent_rank", absent_rank},
    {"sleeping_rank", sleeping_rank},
    {"two_roots", two_roots},
    {"two_roots_with_errors_returned", two_roots_with_errors_returned},
    {"truncation", truncation},
};

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    size_t index = 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (strcmp(name, mishaps[index].name) != 0) {
        if (++index == MV2_COUNT_OF(mishaps)) {
            fail("there is no mishap '%s'", name);
        }
    }
    mishaps[index].run();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
