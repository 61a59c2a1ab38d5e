/* Times and checks collectives from 8 bytes to 4 MiB, for compare.sh or on a real cluster.
 * Usage: bench_collectives [COLLECTIVE...]
 *
 * The first line has the goodput from the last rank to the first, in bytes a microsecond. Each
 * other has a collective, a size, the median over the calls of the slowest rank's microseconds, and
 * who served them. The size is that of the longest buffer, but a block has at least one double. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server.h"

enum { ROOT = 0, MIN_CALLS = 5, MAX_CALLS = 41, MAX_BYTES = 4 << 20 };

typedef enum {
    ALLGATHER,
    ALLREDUCE,
    ALLTOALL,
    BARRIER,
    BCAST,
    GATHER,
    REDUCE,
    REDUCE_SCATTER,
    SCATTER,
    COLLECTIVES
} collective_t;

static const struct {
    const char *name;
    bool sends_blocks, receives_blocks; /* one for each rank */
} traits[COLLECTIVES] = {
    {"allgather", false, true}, {"allreduce", false, false},     {"alltoall", true, true},
    {"barrier", false, false},  {"bcast", false, false},         {"gather", false, true},
    {"reduce", false, false},   {"reduce_scatter", true, false}, {"scatter", true, false},
};

typedef struct {
    int rank, ranks;
    double *in, *out;
    collective_t collective;
    int count; /* doubles in a block */
    int call;  /* counts all calls, so that no two have the same data */
} job_t;

static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

/* Unlike the ranks of bench/node, hosts have no common clock to start by. This barrier is of plain
 * messages, so that it is the same for every contender. */
static void line_up(const job_t *job)
{
    for (int hops = 1; hops < job->ranks; hops *= 2) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, (job->rank + hops) % job->ranks, 0, NULL, 0, MPI_BYTE,
                     (job->rank + job->ranks - hops) % job->ranks, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

static double input(const job_t *job, long rank, long index)
{
    return (double)(1000 * rank + index + job->call);
}

/* Of an arithmetic series, so it is exact. */
static double sum_of_inputs(const job_t *job, long index)
{
    return (input(job, 0, index) + input(job, job->ranks - 1, index)) * job->ranks / 2;
}

static double expected(const job_t *job, long block, long index)
{
    const long own = traits[job->collective].sends_blocks ? (long)job->rank * job->count : 0;
    if (traits[job->collective].receives_blocks) {
        return input(job, block, own + index);
    }
    const bool copies = job->collective == BCAST || job->collective == SCATTER;
    return copies ? input(job, ROOT, own + index) : sum_of_inputs(job, own + index);
}

static void write_input(const job_t *job)
{
    const long blocks = traits[job->collective].sends_blocks ? job->ranks : 1;
    double *data = job->collective == BCAST ? job->out : job->in;
    for (long index = 0; index < blocks * job->count; index++) {
        data[index] = input(job, job->rank, index);
    }
}

static void check_output(const job_t *job)
{
    const long blocks = traits[job->collective].receives_blocks ? job->ranks : 1;
    if ((job->collective == REDUCE || job->collective == GATHER) && job->rank != ROOT) {
        return;
    }
    for (long block = 0; block < blocks; block++) {
        for (long index = 0; index < job->count; index++) {
            if (job->out[block * job->count + index] != expected(job, block, index)) {
                give_up(traits[job->collective].name, "wrong result");
            }
        }
    }
}

static int communicate(const job_t *job)
{
    const int count = job->count;
    MPI_Comm world = MPI_COMM_WORLD;

    switch (job->collective) {
    case ALLGATHER:
        return MPI_Allgather(job->in, count, MPI_DOUBLE, job->out, count, MPI_DOUBLE, world);
    case ALLREDUCE:
        return MPI_Allreduce(job->in, job->out, count, MPI_DOUBLE, MPI_SUM, world);
    case ALLTOALL:
        return MPI_Alltoall(job->in, count, MPI_DOUBLE, job->out, count, MPI_DOUBLE, world);
    case BCAST:
        return MPI_Bcast(job->out, count, MPI_DOUBLE, ROOT, world);
    case GATHER:
        return MPI_Gather(job->in, count, MPI_DOUBLE, job->out, count, MPI_DOUBLE, ROOT, world);
    case REDUCE:
        return MPI_Reduce(job->in, job->out, count, MPI_DOUBLE, MPI_SUM, ROOT, world);
    case REDUCE_SCATTER:
        return MPI_Reduce_scatter_block(job->in, job->out, count, MPI_DOUBLE, MPI_SUM, world);
    case SCATTER:
        return MPI_Scatter(job->in, count, MPI_DOUBLE, job->out, count, MPI_DOUBLE, ROOT, world);
    default:
        return MPI_Barrier(world);
    }
}

static double time_call(job_t *job)
{
    job->call++;
    write_input(job);
    line_up(job);
    const double start = MPI_Wtime();
    communicate(job);
    const double seconds = MPI_Wtime() - start;
    line_up(job); /* Checking must not take the core from a rank that is being timed. */
    check_output(job);
    return seconds;
}

static int ascending(const void *left, const void *right)
{
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static void time_size(job_t *job, int bytes)
{
    const bool has_blocks =
        traits[job->collective].sends_blocks || traits[job->collective].receives_blocks;
    const int calls = MIN_CALLS + (MAX_CALLS - MIN_CALLS) / (1 + bytes / 16384);
    double seconds[MAX_CALLS];

    job->count = bytes / (int)sizeof(double);
    job->count = has_blocks ? (job->count + job->ranks - 1) / job->ranks : job->count;
    server_watch_next_call();
    time_call(job); /* It also makes the connections. */
    const char *server = server_of_watched_call();
    for (int call = 0; call < calls; call++) {
        seconds[call] = time_call(job);
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds, (size_t)calls, sizeof *seconds, ascending);
    if (job->rank == 0) {
        printf("%s %d %.1f %s\n", traits[job->collective].name, bytes, seconds[calls / 2] * 1e6,
               server);
    }
}

static void time_collective(job_t *job)
{
    if (job->collective == BARRIER) {
        time_size(job, 0);
        return;
    }
    for (int bytes = 8; bytes < MAX_BYTES; bytes *= 4) {
        time_size(job, bytes);
    }
    time_size(job, MAX_BYTES);
}

/* The first message only opens the connection, and uses up any burst that the link allows. */
static void measure_goodput(const job_t *job)
{
    enum { MESSAGES = 4 };
    const int last = job->ranks - 1;
    double start = 0;
    for (int message = 0; message <= MESSAGES; message++) {
        if (job->rank == last) {
            MPI_Send(job->in, MAX_BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        } else if (job->rank == 0) {
            MPI_Recv(job->out, MAX_BYTES, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            start = message == 0 ? MPI_Wtime() : start;
        }
    }
    if (job->rank == 0) {
        printf("goodput 0 %.1f\n", MESSAGES * MAX_BYTES / (MPI_Wtime() - start) / 1e6);
    }
}

static collective_t collective_named(const char *name)
{
    for (collective_t collective = 0; collective < COLLECTIVES; collective++) {
        if (strcmp(traits[collective].name, name) == 0) {
            return collective;
        }
    }
    give_up(name, "this program times no such collective");
}

int main(int argc, char **argv)
{
    job_t job = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);

    job.in = calloc(MAX_BYTES / sizeof(double) + (size_t)job.ranks, sizeof(double));
    job.out = calloc(MAX_BYTES / sizeof(double) + (size_t)job.ranks, sizeof(double));
    if (job.in == NULL || job.out == NULL || job.ranks < 2) {
        give_up(argv[0], job.ranks < 2 ? "it needs two ranks or more" : "out of memory");
    }
    measure_goodput(&job);
    for (int index = 0; index < (argc > 1 ? argc - 1 : COLLECTIVES); index++) {
        job.collective = argc > 1 ? collective_named(argv[index + 1]) : (collective_t)index;
        time_collective(&job);
    }
    free(job.in);
    free(job.out);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
