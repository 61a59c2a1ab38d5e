#include "workload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOT = 0, PAGE = 4096, PAGE_FLOATS = PAGE / sizeof(float) };

/* Uneven blocks are longer than the cell's size by one hexadecimal digit of a pattern. */
enum { SLACK = 16, REPEATED_PATTERN = 0x879, PATTERN_STEP = 0x9e3 };

typedef enum { NOTHING, ONE, ONE_AT_ROOT, ONE_BUT_AT_ROOT, EACH, EACH_AT_ROOT } blocks_t;

static const struct {
    const char *name;
    blocks_t in, out;
    bool sums, uneven;
} traits[ROWS] = {
    [BARRIER] = {"barrier", .in = NOTHING, .out = NOTHING},
    [BCAST] = {"bcast", .in = ONE_AT_ROOT, .out = ONE_BUT_AT_ROOT},
    [REDUCE] = {"reduce", .in = ONE, .out = ONE_AT_ROOT, .sums = true},
    [ALLREDUCE] = {"allreduce", .in = ONE, .out = ONE, .sums = true},
    [REDUCE_SCATTER] = {"reduce_scatter", .in = EACH, .out = ONE, .sums = true},
    [GATHER] = {"gather", .in = ONE, .out = EACH_AT_ROOT},
    [SCATTER] = {"scatter", .in = EACH_AT_ROOT, .out = ONE},
    [ALLGATHER] = {"allgather", .in = ONE, .out = EACH},
    [ALLGATHERV] = {"allgatherv", .in = ONE, .out = EACH},
    [ALLTOALL] = {"alltoall", .in = EACH, .out = EACH},
    [ALLTOALLV] = {"alltoallv", .in = EACH, .out = EACH},
    [ALLTOALLV_SAME] = {"alltoallv_same", .in = EACH, .out = EACH, .uneven = true},
    [ALLTOALLV_NEW] = {"alltoallv_new", .in = EACH, .out = EACH, .uneven = true},
    [DUP_ALLREDUCE_FREE] = {"dup_allreduce_free", .in = ONE, .out = ONE, .sums = true},
    [PENDING] = {"pending", .in = ONE, .out = ONE, .sums = true},
};

_Noreturn void workload_abort(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static row_t row_of(const char *cell)
{
    for (row_t row = 0; row < ROWS; row++) {
        const size_t length = strlen(traits[row].name);
        if (strncmp(cell, traits[row].name, length) == 0 && cell[length] == ':') {
            return row;
        }
    }
    workload_abort(cell, "not a cell such as allreduce:4096");
}

static int count_of(const char *cell, int ranks)
{
    char *end = NULL;
    const unsigned long bytes = strtoul(strrchr(cell, ':') + 1, &end, 10);
    const unsigned long count = bytes / sizeof(float);
    if (*end != '\0' || bytes % sizeof(float) != 0 || count + SLACK > INT_MAX / (unsigned)ranks) {
        workload_abort(cell, "the size must be a multiple of 4, and all blocks under 8 GiB");
    }
    return (int)count;
}

static void allocate(workload_t *work, bool unaligned)
{
    const size_t pages = (size_t)work->stride * (size_t)work->ranks / PAGE_FLOATS + 2;
    work->memory = aligned_alloc(PAGE, 2 * pages * PAGE);
    work->requests =
        calloc(work->row == PENDING ? (size_t)work->count + 1 : 1, sizeof(MPI_Request));
    if (work->memory == NULL || work->requests == NULL) {
        workload_abort(work->cell, "out of memory");
    }
    /* Different offsets, so that no copy can align both of its ends. */
    work->in = work->memory + (unaligned ? 1 : 0);
    work->out = work->memory + pages * PAGE_FLOATS + (unaligned ? 3 : 0);
}

void workload_init(workload_t *work, const char *cell, bool unaligned)
{
    *work = (workload_t){.cell = cell, .row = row_of(cell), .comm = MPI_COMM_WORLD};
    MPI_Comm_rank(work->comm, &work->rank);
    MPI_Comm_size(work->comm, &work->ranks);
    if (work->ranks > WORKLOAD_MAX_RANKS) {
        workload_abort(cell, "too many ranks");
    }
    work->count = count_of(cell, work->ranks);
    work->stride = work->count + (traits[work->row].uneven ? SLACK : 0);
    for (int peer = 0; peer < work->ranks; peer++) {
        work->send_counts[peer] = work->recv_counts[peer] = work->count;
        work->displacements[peer] = peer * work->stride;
    }
    allocate(work, unaligned);
}

void workload_destroy(workload_t *work)
{
    free(work->memory);
    free((void *)work->requests);
}

static int blocks_here(const workload_t *work, blocks_t blocks)
{
    const bool at_root = work->rank == ROOT;
    switch (blocks) {
    case ONE:
        return 1;
    case ONE_AT_ROOT:
        return at_root;
    case ONE_BUT_AT_ROOT:
        return !at_root;
    case EACH:
        return work->ranks;
    case EACH_AT_ROOT:
        return at_root ? work->ranks : 0;
    default:
        return 0;
    }
}

/* Small integers, so that sums are exact in any order. */
static inline int input(int rank, int index, unsigned fills)
{
    return (index & 1023) + rank + (int)(fills & 255);
}

void workload_fill(workload_t *work)
{
    const int length = blocks_here(work, traits[work->row].in) * work->stride;
    work->fills++;
    for (int i = 0; i < length; i++) {
        work->in[i] = (float)input(work->rank, i, work->fills);
    }
}

/* Every rank meets all three digits, so each pattern is a different call for each of them. */
static int extra_floats(unsigned pattern, int from, int to)
{
    const unsigned digit = from == to ? 0 : from < to ? 1 : 2;
    return (int)((pattern >> (4 * digit)) % SLACK);
}

static void set_uneven_counts(workload_t *work, unsigned pattern)
{
    for (int peer = 0; peer < work->ranks; peer++) {
        work->send_counts[peer] = work->count + extra_floats(pattern, work->rank, peer);
        work->recv_counts[peer] = work->count + extra_floats(pattern, peer, work->rank);
    }
}

void workload_enter(workload_t *work)
{
    if (work->row == DUP_ALLREDUCE_FREE) {
        MPI_Comm_dup(MPI_COMM_WORLD, &work->comm);
    } else if (work->row == ALLTOALLV_SAME) {
        set_uneven_counts(work, REPEATED_PATTERN);
    } else if (work->row == ALLTOALLV_NEW) {
        set_uneven_counts(work, work->calls++ * PATTERN_STEP); /* Odd: it visits every pattern. */
    }
}

void workload_call(workload_t *work)
{
    float *in = work->in;
    float *out = work->out;
    const int n = work->count;

    switch (work->row) {
    case BARRIER:
        MPI_Barrier(work->comm);
        break;
    case BCAST:
        MPI_Bcast(work->rank == ROOT ? in : out, n, MPI_FLOAT, ROOT, work->comm);
        break;
    case REDUCE:
        MPI_Reduce(in, out, n, MPI_FLOAT, MPI_SUM, ROOT, work->comm);
        break;
    case ALLREDUCE:
    case DUP_ALLREDUCE_FREE:
        MPI_Allreduce(in, out, n, MPI_FLOAT, MPI_SUM, work->comm);
        break;
    case PENDING:
        for (int i = 0; i < n; i++) {
            MPI_Iallreduce(in + i, out + i, 1, MPI_FLOAT, MPI_SUM, work->comm, &work->requests[i]);
        }
        MPI_Waitall(n, work->requests, MPI_STATUSES_IGNORE);
        break;
    case REDUCE_SCATTER:
        MPI_Reduce_scatter(in, out, work->recv_counts, MPI_FLOAT, MPI_SUM, work->comm);
        break;
    case GATHER:
        MPI_Gather(in, n, MPI_FLOAT, out, n, MPI_FLOAT, ROOT, work->comm);
        break;
    case SCATTER:
        MPI_Scatter(in, n, MPI_FLOAT, out, n, MPI_FLOAT, ROOT, work->comm);
        break;
    case ALLGATHER:
        MPI_Allgather(in, n, MPI_FLOAT, out, n, MPI_FLOAT, work->comm);
        break;
    case ALLGATHERV:
        MPI_Allgatherv(in, n, MPI_FLOAT, out, work->recv_counts, work->displacements, MPI_FLOAT,
                       work->comm);
        break;
    case ALLTOALL:
        MPI_Alltoall(in, n, MPI_FLOAT, out, n, MPI_FLOAT, work->comm);
        break;
    default:
        MPI_Alltoallv(in, work->send_counts, work->displacements, MPI_FLOAT, out, work->recv_counts,
                      work->displacements, MPI_FLOAT, work->comm);
    }
}

void workload_leave(workload_t *work)
{
    if (work->row == DUP_ALLREDUCE_FREE) {
        MPI_Comm_free(&work->comm);
    }
}

/* Block b comes from rank b. A sum is p times rank 0's input, plus 0 + 1 + ... + (p - 1). */
static bool block_is_right(const workload_t *work, int block)
{
    const blocks_t sent = traits[work->row].in;
    const int first = sent == EACH || sent == EACH_AT_ROOT ? work->displacements[work->rank] : 0;
    const int terms = traits[work->row].sums ? work->ranks : 1;
    const int shift = terms * (terms - 1) / 2;
    const float *found = work->out + work->displacements[block];

    int wrong = 0;
    for (int i = 0; i < work->recv_counts[block]; i++) {
        wrong += found[i] != (float)(input(block, first + i, work->fills) * terms + shift);
    }
    return wrong == 0;
}

void workload_check(const workload_t *work)
{
    for (int block = 0; block < blocks_here(work, traits[work->row].out); block++) {
        if (!block_is_right(work, block)) {
            workload_abort(work->cell, "wrong result");
        }
    }
}
