/* Buffers in the memory of a mock GPU, on some ranks or on all. */
#include "mpi/device.h"
#include "mpi/scenarios/scenario.h"

static void every_collective_on_devices(void)
{
    device_install();
    for (collective_t collective = 0; collective < COLLECTIVES; collective++) {
        for (int turn = 0; turn < 12; turn++) {
            call_t call = on_ints(collective, MPI_COMM_WORLD, path_counts[turn % 3 / 2]);
            call.on_devices = true;
            call.nonblocking = turn % 2 == 0;
            call.in_place = turn / 2 % 2 == 0 && is_served_in_place(collective);
            call.respelled = turn >= 4;
            call.persistent = turn >= 8;
            call.op = turn % 3 == 2 ? USER_ORDERED : SUM;
            call.root = turn % ranks;
            call_run(call);
        }
    }
    expect_int("whether the device was used", device_copies() > 0, true);
}

/* Staging must not write back the gaps, which here belong to the other call. */
static void interleaved_on_a_device(void)
{
    enum { ROWS = 1000 };
    static int matrix[ROWS][2];
    MPI_Datatype column = spaced_int(2);
    MPI_Request requests[2];

    device_install();
    int *on_device = device_map(matrix, sizeof matrix);
    for (int i = 0; i < 2 * ROWS; i++) {
        matrix[i / 2][i % 2] = rank == i % 2 ? i : -1;
    }
    be_late(0, 5);
    for (int root = 0; root < 2; root++) {
        witness_begin();
        MPI_Ibcast(on_device + root, ROWS, column, root, MPI_COMM_WORLD, &requests[root]);
        expect_served();
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * ROWS; i++) {
        expect_int("an element", matrix[i / 2][i % 2], i);
    }
    device_unmap(on_device);
    MPI_Type_free(&column);
}

/* Only the address tells the third call from the two before it. */
static void repeated_call_moves_to_a_device(void)
{
    int sum;

    device_install();
    for (int turn = 0; turn < 6; turn++) {
        int *on_device = device_map(&sum, sizeof sum);
        sum = turn;
        witness_begin();
        MPI_Allreduce(MPI_IN_PLACE, turn % 3 == 2 ? on_device : &sum, 1, MPI_INT, MPI_SUM,
                      MPI_COMM_WORLD);
        expect_served();
        expect_int("the sum", sum, (long)turn * ranks);
        device_unmap(on_device);
    }
}

const scenario_t device_scenarios[] = {
    SCENARIO(every_collective_on_devices),
    SCENARIO(interleaved_on_a_device),
    SCENARIO(repeated_call_moves_to_a_device),
    {0},
};
