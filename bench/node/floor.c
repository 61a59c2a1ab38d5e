/* What two cores can do with no library in the way, timed as timer.c times a call.
 * Usage: floor CPU CPU [BYTES...]
 *
 * One process has just written BYTES of private memory, and the other must get them into its own.
 * Prints a line for each way and size, as in "shm:4096 0.75", with the median microseconds.
 *   flag  one cache line and no data; it is timed first, and alone if there are no sizes
 *   shm   into and out of shared memory, pipelined
 *   cma   the receiver reads with process_vm_readv; left out where that is forbidden
 *   cma2  the receiver reads one half while the sender writes the other; likewise */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "board.h"

enum { SENDER, RECEIVER };
enum { PIECE = 8 << 10, RING = 256 << 10, SAMPLES = 201 };

typedef struct {
    board_line_t lines[2];
    struct {
        _Alignas(128) _Atomic int64_t count;
    } steps[2];
    _Alignas(128) atomic_bool cma_forbidden;
    _Alignas(4096) char ring[RING];
} shared_t;

typedef struct {
    shared_t *shared;
    board_t board;
    pid_t peer;
    int64_t steps;
    char *from, *to; /* private, but at the same addresses in both processes */
} side_t;

typedef void way_t(side_t *side, size_t bytes);

/* The other side would wait for ever, so it ends too. */
static _Noreturn void give_up(const side_t *side, const char *why)
{
    fprintf(stderr, "floor: %s\n", why);
    if (side->peer > 0) {
        kill(side->peer, SIGTERM);
    }
    exit(EXIT_FAILURE);
}

/* Release: whoever sees the step also sees what was copied before it. */
static void take_step(side_t *side)
{
    atomic_store_explicit(&side->shared->steps[side->board.rank].count, ++side->steps,
                          memory_order_release);
}

static void await_step(const side_t *side, int64_t step)
{
    while (atomic_load(&side->shared->steps[!side->board.rank].count) < step) {
    }
}

static void by_flag(side_t *side, size_t bytes)
{
    (void)bytes;
    if (side->board.rank == RECEIVER) {
        await_step(side, side->steps + 1);
    }
    take_step(side);
}

static void by_shm(side_t *side, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PIECE) {
        const size_t length = bytes - at < PIECE ? bytes - at : PIECE;
        char *slot = side->shared->ring + at % RING;
        if (side->board.rank == RECEIVER) {
            await_step(side, side->steps + 1);
            memcpy(side->to + at, slot, length);
        } else {
            if (at >= RING) {
                await_step(side, side->steps + 1 - RING / PIECE);
            }
            memcpy(slot, side->from + at, length);
        }
        take_step(side);
    }
}

/* The receiver reads the bytes before `split`, and the sender writes the rest. */
static void copy_across(side_t *side, size_t split, size_t bytes)
{
    const bool reads = side->board.rank == RECEIVER;
    const size_t at = reads ? 0 : split;
    const size_t length = reads ? split : bytes - split;
    const struct iovec from = {side->from + at, length};
    const struct iovec to = {side->to + at, length};

    take_step(side);
    await_step(side, side->steps);
    if (length > 0) {
        const ssize_t copied = reads ? process_vm_readv(side->peer, &to, 1, &from, 1, 0)
                                     : process_vm_writev(side->peer, &from, 1, &to, 1, 0);
        if (copied != (ssize_t)length) {
            atomic_store(&side->shared->cma_forbidden, true);
        }
    }
    take_step(side);
    await_step(side, side->steps);
}

static void by_cma(side_t *side, size_t bytes)
{
    copy_across(side, bytes, bytes);
}

static void by_cma2(side_t *side, size_t bytes)
{
    copy_across(side, bytes / 2, bytes);
}

static void measure(side_t *side, const char *name, way_t *way, size_t bytes)
{
    int64_t times[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        memset(side->from, sample, bytes);
        const int64_t start = board_start(&side->board);
        way(side, bytes);
        times[sample] = board_stop(&side->board) - start;
        if (side->board.rank == RECEIVER && memcmp(side->from, side->to, bytes) != 0) {
            give_up(side, "wrong data");
        }
    }
    if (side->board.rank == SENDER) {
        printf("%s:%zu %.4f\n", name, bytes, board_median_us(times, SAMPLES));
    }
}

static bool cma_is_allowed(side_t *side)
{
    by_cma2(side, 2);
    return !atomic_load(&side->shared->cma_forbidden);
}

static void *map(const side_t *side, size_t bytes, int sharing)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        give_up(side, "out of memory");
    }
    return memory;
}

static void pin(const side_t *side, const char *cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(strtoul(cpu, NULL, 10), &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0) {
        give_up(side, "cannot run on that CPU");
    }
}

/* Returns in two processes. */
static void split_up(side_t *side, size_t room)
{
    side->shared = map(side, sizeof *side->shared, MAP_SHARED);
    side->from = map(side, room, MAP_PRIVATE);
    side->to = map(side, room, MAP_PRIVATE);

    const pid_t child = fork();
    if (child < 0) {
        give_up(side, "cannot fork");
    }
    side->peer = child == 0 ? getppid() : child;
    side->board =
        (board_t){.lines = side->shared->lines, .rank = child == 0 ? RECEIVER : SENDER, .ranks = 2};
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    prctl(PR_SET_PTRACER, side->peer); /* Yama lets no child read its parent otherwise. */
}

int main(int argc, char **argv)
{
    side_t side = {0};
    if (argc < 3) {
        give_up(&side, "usage: floor CPU CPU [BYTES...]");
    }
    size_t room = PIECE;
    for (int size = 3; size < argc; size++) {
        const size_t bytes = strtoul(argv[size], NULL, 10);
        room = bytes > room ? bytes : room;
    }
    pin(&side, argv[1 + RECEIVER]); /* Else the child may wait behind its spinning parent. */
    split_up(&side, room);
    pin(&side, argv[1 + side.board.rank]);

    measure(&side, "flag", by_flag, 0);
    for (int size = 3; size < argc; size++) {
        const size_t bytes = strtoul(argv[size], NULL, 10);
        measure(&side, "shm", by_shm, bytes);
        if (cma_is_allowed(&side)) {
            measure(&side, "cma", by_cma, bytes);
            measure(&side, "cma2", by_cma2, bytes);
        }
    }
    wait(NULL);
    return EXIT_SUCCESS;
}
