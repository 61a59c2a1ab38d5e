/* Times collectives in the same way under any MPI library, on one machine.
 * Prints a line for each cell: its name, and the median microseconds of a call.
 * The line init:0 has those of MPI_Init. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "board.h"
#include "workload.h"

#define USAGE "timer [-c(rowded)] [-u(naligned)] [-l CALLS_IN_A_LOOP] BOARD_FILE ROW:BYTES..."

enum {
    WARM_UP = 8,
    MIN_SAMPLES = 9,
    BUDGET_NS = 8000000, /* for a cell, once it has its MIN_SAMPLES */
    MAX_LOOP = WORKLOAD_MAX_CALLS / (WARM_UP + MIN_SAMPLES),
    MAX_LOOP_FLOATS = 4 << 20
};

typedef struct {
    bool crowded, unaligned;
    long loop;
} options_t;

static options_t parse_options(int argc, char **argv)
{
    options_t options = {.loop = 1};
    for (int letter; (letter = getopt(argc, argv, "cul:")) != -1;) {
        if (letter == 'c') {
            options.crowded = true;
        } else if (letter == 'u') {
            options.unaligned = true;
        } else if (letter == 'l') {
            options.loop = strtol(optarg, NULL, 10);
        } else {
            workload_abort("usage", USAGE);
        }
    }
    if (optind == argc || options.loop < 1 || options.loop > MAX_LOOP) {
        workload_abort("usage", USAGE);
    }
    return options;
}

/* A slower rank may still need this one's progress. */
static void drive_mpi(void)
{
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static board_t open_board(const char *path, bool crowded)
{
    board_t board = {.crowded = crowded, .nudge = drive_mpi};
    MPI_Comm_rank(MPI_COMM_WORLD, &board.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &board.ranks);

    const size_t length = (size_t)board.ranks * sizeof *board.lines;
    const int file = open(path, O_RDWR | O_CREAT | (board.rank == 0 ? O_TRUNC : 0), 0600);
    if (file < 0 || (board.rank == 0 && ftruncate(file, (off_t)length) != 0)) {
        workload_abort(path, "cannot be written");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    board.lines = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (board.lines == MAP_FAILED) {
        workload_abort(path, "cannot be mapped");
    }
    close(file);
    return board;
}

/* Long loops of slow calls would take minutes, and show nothing that short ones do not. */
static long loop_length(const workload_t *work, long wanted)
{
    if (work->row == DUP_ALLREDUCE_FREE || work->row == PENDING) {
        return 1;
    }
    while (wanted > 2 && wanted * work->count > MAX_LOOP_FLOATS) {
        wanted--;
    }
    return wanted;
}

typedef struct {
    int64_t start, stop;
} span_t;

static span_t take_sample(const board_t *board, workload_t *work, long loop)
{
    workload_fill(work);
    const int64_t start = board_start(board);
    for (long call = 0; call < loop; call++) {
        workload_enter(work);
        workload_call(work);
        workload_leave(work);
    }
    const int64_t stop = board_stop(board);
    workload_check(work);
    return (span_t){start, stop};
}

/* All ranks see the same spans, so they stop after the same sample. */
static double time_a_call(const board_t *board, workload_t *work, long loop)
{
    static int64_t times[WORKLOAD_MAX_CALLS];
    const size_t max_samples = (size_t)(WORKLOAD_MAX_CALLS / loop - WARM_UP);

    span_t span = {0};
    for (int sample = 0; sample < WARM_UP; sample++) {
        span = take_sample(board, work, loop);
    }
    const int64_t deadline = span.stop + BUDGET_NS;
    size_t samples = 0;
    while (samples < MIN_SAMPLES || (samples < max_samples && span.stop < deadline)) {
        span = take_sample(board, work, loop);
        times[samples++] = span.stop - span.start;
    }
    return board_median_us(times, samples) / (double)loop;
}

/* On the rank that takes least, as the others also wait for that one to be launched. */
static double time_init(int *argc, char ***argv)
{
    struct timespec start;
    struct timespec stop;

    clock_gettime(CLOCK_MONOTONIC, &start);
    MPI_Init(argc, argv);
    clock_gettime(CLOCK_MONOTONIC, &stop);
    double time =
        1e6 * (double)(stop.tv_sec - start.tv_sec) + 1e-3 * (double)(stop.tv_nsec - start.tv_nsec);
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    return time;
}

int main(int argc, char **argv)
{
    const double init_time = time_init(&argc, &argv);
    const options_t options = parse_options(argc, argv);
    const int first_cell = optind + 1;
    const board_t board = open_board(argv[optind], options.crowded);

    if (board.rank == 0) {
        printf("init:0 %.4f\n", init_time);
    }
    for (int cell = first_cell; cell < argc; cell++) {
        workload_t work;
        workload_init(&work, argv[cell], options.unaligned);
        const double time = time_a_call(&board, &work, loop_length(&work, options.loop));
        if (board.rank == 0) {
            printf("%s %.4f\n", argv[cell], time);
        }
        workload_destroy(&work);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
