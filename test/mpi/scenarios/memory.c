/* Long calls that could be done with a copy of the message, and must not take one. */
#include "heap.h"
#include "mpi/scenarios/scenario.h"

#include <stdlib.h>

enum { SHORTER = 1 << 20, LONGER = 8 << 20, SAMPLE = 997 }; /* ints in all of a rank's blocks */

/* The blocks of an alltoallw have a gap after each int. */
static int stride_of(collective_t collective)
{
    return collective == ALLTOALLW ? 2 : 1;
}

static side_t side_of(collective_t collective, int count, MPI_Datatype type)
{
    const int stride = stride_of(collective);
    const int block = collective_has(collective, SPLITS) ? count / ranks : count;
    int *data = allocate((size_t)count * (size_t)stride, sizeof *data);
    side_t side = {.address = data, .type = MPI_INT};

    for (int i = 0; i < count * stride; i++) {
        data[i] = i / stride + rank;
    }
    for (int i = 0; i < ranks; i++) {
        side.counts[i] = block;
        side.displacements[i] = collective == ALLTOALLW ? i * block * stride * (int)sizeof(int) : 0;
        side.types[i] = type;
    }
    return side;
}

static void check_result(collective_t collective, const side_t *side)
{
    const int *data = side->address;
    const long block = side->counts[0];
    const long terms = collective == SCAN ? rank + 1 : collective == EXSCAN ? rank : ranks;
    const long first = collective_has(collective, SPLITS) ? rank * block : 0;

    for (long i = 0; collective == ALLTOALLW && i < block * ranks; i += SAMPLE) {
        expect_int("an element", data[2 * i], first + i % block + i / block);
        expect_int("a gap", data[2 * i + 1], i + rank);
    }
    for (long i = 0; collective != ALLTOALLW && terms > 0 && i < block; i += SAMPLE) {
        expect_int("a sum", data[i], terms * (first + i) + terms * (terms - 1) / 2);
    }
}

/* By how much resident memory rose. */
static int64_t growth_in(collective_t collective, bool in_place, int count)
{
    MPI_Datatype spaced = spaced_int(2);
    const arguments_t arguments = {
        .send = in_place ? (side_t){.address = MPI_IN_PLACE, .type = MPI_DATATYPE_NULL}
                         : side_of(collective, count, spaced),
        .receive = side_of(collective, count, spaced),
        .op = MPI_SUM,
        .comm = MPI_COMM_WORLD,
    };

    resident_peak();
    const int64_t before = resident_peak();
    expect_int("the error", run_in_form(collective, &arguments, BLOCKING, true), MPI_SUCCESS);
    const int64_t growth = resident_peak() - before;
    check_result(collective, &arguments.receive);
    free(in_place ? NULL : arguments.send.address);
    free(arguments.receive.address);
    MPI_Type_free(&spaced);
    return growth;
}

/* The shorter message touches all that the transports keep. */
static void expect_no_growth(collective_t collective, bool in_place)
{
    growth_in(collective, in_place, SHORTER);
    const int64_t growth = growth_in(collective, in_place, LONGER);
    if (growth > (int64_t)(LONGER * sizeof(int) / 6)) {
        fail("%s of 32 MiB%s took %ld bytes", collective_name(collective),
             in_place ? " in place" : "", (long)growth);
    }
}

static void long_reduce_scatter_in_place(void)
{
    expect_no_growth(REDUCE_SCATTER_BLOCK, true);
    expect_no_growth(REDUCE_SCATTER, true);
}

static void long_scans(void)
{
    for (int turn = 0; turn < 4; turn++) {
        expect_no_growth(turn < 2 ? SCAN : EXSCAN, turn % 2 != 0);
    }
}

static void long_alltoallw(void)
{
    expect_no_growth(ALLTOALLW, false);
    expect_no_growth(ALLTOALLW, true);
}

const scenario_t memory_scenarios[] = {
    SCENARIO(long_reduce_scatter_in_place),
    SCENARIO(long_scans),
    SCENARIO(long_alltoallw),
    {0},
};
