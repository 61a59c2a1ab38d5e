/* What communicators cost a rank in memory, alive and after they are freed.
 * Usage: communicators ROUNDS [PLAIN], on 2 to 8 ranks. PLAIN is the bytes of a duplicate under
 * plain Open MPI, where this program prints just that. */
#include "base/numbers.h"
#include "heap.h"
#include "mpi/call.h"
#include "mpi/check.h"
#include "mpi/witness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIVE = 2000 };

static int rank, ranks;

static void use(MPI_Comm comm)
{
    static uint64_t seed;

    call_run((call_t){.collective = ALLREDUCE,
                      .comm = comm,
                      .type = type_of(MPI_INT),
                      .op = SUM,
                      .count = 100,
                      .seed = ++seed});
}

static MPI_Comm duplicate(void)
{
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    use(comm);
    return comm;
}

static MPI_Comm shuffled(void)
{
    static uint64_t state;
    int order[MAX_RANKS];
    MPI_Comm comm;

    shuffle(&state, order, ranks);
    MPI_Comm_split(MPI_COMM_WORLD, 0, order[rank], &comm);
    use(comm);
    return comm;
}

static void expect_under(const char *what, int64_t bytes, uint64_t limit)
{
    if (rank == 0) {
        printf("%s: %" PRId64 " bytes\n", what, bytes);
    }
    if (bytes >= (int64_t)limit) {
        fail("%s: %" PRId64 " bytes, and the limit is %" PRIu64, what, bytes, limit);
    }
}

/* On rank 0. */
static int64_t bytes_of_duplicate(void)
{
    static MPI_Comm comms[LIVE];
    const int64_t before = heap_of_process();

    for (int i = 0; i < LIVE; i++) {
        comms[i] = duplicate();
    }
    int64_t bytes = (heap_of_process() - before) / LIVE;
    for (int i = 0; i < LIVE; i++) {
        MPI_Comm_free(&comms[i]);
    }
    MPI_Bcast(&bytes, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    return bytes;
}

static void keep_alive(void)
{
    static MPI_Comm comms[LIVE];
    const int64_t own = heap_of_mv2();
    const int64_t all = heap_of_process();

    for (int i = 0; i < LIVE; i++) {
        comms[i] = i % 2 == 0 ? duplicate() : shuffled();
    }
    expect_under("a live communicator in the plug-in", (heap_of_mv2() - own) / LIVE, 4 * MV2_KIB);
    expect_under("a live communicator in the process", (heap_of_process() - all) / LIVE,
                 64 * MV2_KIB);
    for (int i = 0; i < LIVE; i++) {
        MPI_Comm_free(&comms[i]);
    }
}

/* The least that mv2 holds in some quiet moments: peers that are ahead may have left messages. */
static int64_t settled_heap(void)
{
    int64_t least = INT64_MAX;

    for (int i = 0; i < 3; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        least = heap_of_mv2() < least ? heap_of_mv2() : least;
    }
    return least;
}

/* After the first rounds a few spare transfers may still be added. On 6 ranks, 300 rounds would
 * show a leak of 20 bytes for each list of members. */
static void come_and_go(int rounds)
{
    int64_t own = 0;
    int64_t all = 0;

    for (int round = -10; round < rounds; round++) {
        if (round <= 0) {
            own = settled_heap();
            all = heap_of_process();
        }
        MPI_Comm comms[] = {duplicate(), shuffled()};
        MPI_Comm_free(&comms[0]);
        MPI_Comm_free(&comms[1]);
    }
    expect_under("left by all that were freed in the plug-in", settled_heap() - own, 4 * MV2_KIB);
    expect_under("left by all that were freed in the process", heap_of_process() - all,
                 256 * MV2_KIB);
}

static void check_mv2(int rounds, const char *plain)
{
    if (!heap_watch()) {
        fail("mv2 is not loaded");
    }
    if (plain != NULL) {
        expect_under("a duplicate", bytes_of_duplicate(), strtoull(plain, NULL, 10) * 11 / 10);
    }
    come_and_go(rounds);
    keep_alive();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc < 2 || argc > 3 || ranks < 2 || ranks > MAX_RANKS) {
        fail("usage: communicators ROUNDS [PLAIN], on 2 to %d ranks", MAX_RANKS);
    }
    if (without_mv2()) {
        expect_under("a duplicate", bytes_of_duplicate(), 64 * MV2_KIB);
    } else {
        check_mv2((int)strtol(argv[1], NULL, 10), argv[2]);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
