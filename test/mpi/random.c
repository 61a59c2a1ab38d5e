/* Random collectives, several in flight, on random communicators: see docs/testing.md.
 * Usage: random [--device] SEED ROUNDS MAX_BYTES [THREADS]
 *   --device  puts half of the buffers in the memory of a mock GPU */
#include "base/numbers.h"
#include "mpi/call.h"
#include "mpi/check.h"
#include "mpi/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMMS = 4, ROUNDS_PER_SPLIT = 8, MAX_IN_FLIGHT = 6, MAX_THREADS = 8 };

typedef struct {
    uint64_t shared; /* the stream that all ranks draw from alike */
    uint64_t own;
    uint64_t rounds, max_bytes;
    bool on_devices;
    MPI_Comm comms[COMMS]; /* the first has all ranks, and the others are split from it */
    unsigned long served;
} run_t;

/* Replaces a communicator by some or all of the ranks, in any order. */
static void split_anew(run_t *run, MPI_Comm *comm)
{
    int rank, ranks, order[MAX_RANKS];

    MPI_Comm_rank(run->comms[0], &rank);
    MPI_Comm_size(run->comms[0], &ranks);
    shuffle(&run->shared, order, ranks);
    const int cut = draw(&run->shared, 2) == 0 ? ranks : draw_int(&run->shared, ranks);
    const int key = draw(&run->shared, 3) == 0 ? rank : order[rank];
    if (*comm != MPI_COMM_NULL) {
        MPI_Comm_free(comm);
    }
    MPI_Comm_split(run->comms[0], order[rank] < cut, key, comm);
}

/* Every order of magnitude is as likely, and so are the edges at which protocols change. */
static int draw_count(uint64_t *stream, uint64_t max_count)
{
    const int magnitudes = 64 - __builtin_clzll(max_count | 1);
    const uint64_t power = UINT64_C(1) << draw_int(stream, magnitudes);
    const uint64_t count =
        draw(stream, 2) == 0 ? power - 1 + draw(stream, 3) : power + draw(stream, power);

    return draw(stream, 32) == 0 ? 0 : (int)mv2_min(count, max_count);
}

/* UCC itself answers these when they are empty, and forgets to tell Open MPI. */
static bool would_never_end(const call_t *call)
{
    return through_bridge() && call->count == 0 &&
           collective_has(call->collective, SPLITS | COLLECTS) &&
           !collective_has(call->collective, VARIES | REDUCES);
}

/* Counts with many divisors have many spellings. */
static void respell(call_t *call, uint64_t *stream)
{
    static const int grains[] = {1, 2, 6, 12, 60, 360};

    call->respelled = draw(stream, 2) == 0;
    if (call->respelled && !collective_has(call->collective, REDUCES)) {
        do {
            call->grain = grains[draw(stream, MV2_COUNT_OF(grains))];
        } while (call->grain > call->count && call->grain > 1);
        call->count -= call->count % call->grain;
    }
}

static call_t draw_call(run_t *run)
{
    uint64_t stream = draw(&run->shared, UINT64_MAX); /* Communicators differ in what they draw. */
    call_t call = {.seed = stream, .comm = run->comms[draw(&run->shared, COMMS)]};
    int ranks;

    MPI_Comm_size(call.comm, &ranks);
    call.collective = (collective_t)draw(&stream, COLLECTIVES);
    do {
        call.type = &types[draw(&stream, type_count())];
        call.op = (op_t)draw(&stream, OPS);
    } while (collective_has(call.collective, REDUCES) && !op_applies(call.op, call.type));
    const uint64_t blocks =
        collective_has(call.collective, SPLITS | COLLECTS) ? (uint64_t)ranks : 1;
    call.count = draw_count(&stream, run->max_bytes / blocks / call.type->size);
    call.root = draw_int(&stream, ranks);
    call.in_place = draw(&stream, 3) == 0 && is_served_in_place(call.collective);
    call.nonblocking = draw(&stream, 3) != 0 && !would_never_end(&call);
    call.on_devices = run->on_devices;
    if (!through_bridge()) {
        respell(&call, &stream);
    }
    return call;
}

static void run_round(run_t *run)
{
    const int count = 1 + draw_int(&run->shared, MAX_IN_FLIGHT);
    call_t calls[MAX_IN_FLIGHT];
    int order[MAX_IN_FLIGHT];

    for (int i = 0; i < count; i++) {
        calls[i] = draw_call(run);
        call_start(&calls[i]);
        run->served += calls[i].served;
    }
    shuffle(&run->own, order, count);
    for (int i = 0; i < count; i++) {
        call_finish(&calls[order[i]]);
    }
}

static void *run_rounds(void *argument)
{
    run_t *run = argument;

    for (int i = 1; i < COMMS; i++) {
        run->comms[i] = MPI_COMM_NULL;
        split_anew(run, &run->comms[i]);
    }
    for (uint64_t round = 1; round <= run->rounds; round++) {
        run_round(run);
        if (round % ROUNDS_PER_SPLIT == 0) {
            split_anew(run, &run->comms[1 + draw(&run->shared, COMMS - 1)]);
        }
    }
    for (int i = 1; i < COMMS; i++) {
        MPI_Comm_free(&run->comms[i]);
    }
    return NULL;
}

/* Returns the number of calls that mv2 served on this rank. */
static unsigned long run_threads(const run_t *model, uint64_t threads)
{
    run_t runs[MAX_THREADS];
    pthread_t handles[MAX_THREADS];
    unsigned long served = 0;

    for (uint64_t i = 0; i < threads; i++) {
        runs[i] = *model;
        runs[i].shared = mv2_hash(model->shared, i);
        if (i > 0) {
            MPI_Comm_dup(MPI_COMM_WORLD, &runs[i].comms[0]);
        }
    }
    for (uint64_t i = 1; i < threads; i++) {
        if (pthread_create(&handles[i], NULL, run_rounds, &runs[i]) != 0) {
            fail("cannot start a thread");
        }
    }
    run_rounds(&runs[0]);
    for (uint64_t i = 1; i < threads; i++) {
        pthread_join(handles[i], NULL);
        MPI_Comm_free(&runs[i].comms[0]);
        served += runs[i].served;
    }
    return served + runs[0].served;
}

static uint64_t number(const char *text, uint64_t limit)
{
    char *rest;
    const uint64_t value = strtoull(text, &rest, 0);

    if (*rest != '\0' || value == 0 || value > limit) {
        fail("'%s' is not a number from 1 to %llu", text, (unsigned long long)limit);
    }
    return value;
}

int main(int argc, char **argv)
{
    const bool on_devices = argc > 1 && strcmp(argv[1], "--device") == 0;
    argc -= on_devices;
    argv += on_devices;
    const int wanted = argc > 4 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided, rank, ranks;

    MPI_Init_thread(&argc, &argv, wanted, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc < 4 || argc > 5 || ranks > MAX_RANKS || provided < wanted) {
        fail("usage: random [--device] SEED ROUNDS MAX_BYTES [THREADS], on at most %d ranks",
             MAX_RANKS);
    }
    if (on_devices) {
        device_install();
    }
    const run_t model = {
        .on_devices = on_devices,
        .shared = number(argv[1], UINT64_MAX),
        .own = (uint64_t)rank,
        .rounds = number(argv[2], UINT32_MAX),
        .max_bytes = number(argv[3], 256 * MV2_MIB),
        .comms = {MPI_COMM_WORLD},
    };
    const unsigned long served = run_threads(&model, argc > 4 ? number(argv[4], MAX_THREADS) : 1);
    if (served == 0 && ranks > 1) {
        fail("no call reached mv2");
    }
    if (on_devices && device_copies() == 0) {
        fail("nothing was copied to or from the device");
    }
    if (rank == 0) {
        printf("seed %s, %d ranks: all right; %s served %lu calls on rank 0\n", argv[1], ranks,
               expected_server(), served);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
