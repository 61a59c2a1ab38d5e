/* Files and windows, for which Open MPI itself calls collectives, and the state of the process
 * that they rely on. */
#include "mpi/scenarios/scenario.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_BYTES = 256 };

static void must(int error, const char *what)
{
    if (error != MPI_SUCCESS) {
        fail("%s returned error %d", what, error);
    }
}

/* The make-believe nodes share their files. */
static void make_directory(char path[PATH_BYTES])
{
    const char *parent = getenv("TMPDIR");

    snprintf(path, PATH_BYTES, "%s/mv2-files-XXXXXX", parent != NULL ? parent : "/tmp");
    if (rank == 0 && mkdtemp(path) == NULL) {
        fail("cannot make %s", path);
    }
    witness_begin();
    MPI_Bcast(path, PATH_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    expect_served();
}

static void remove_directory(const char *path)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && rmdir(path) != 0) {
        fail("cannot remove %s", path);
    }
}

static MPI_File open_file(const char *directory, int number)
{
    char path[PATH_BYTES + 16];
    MPI_File file;

    snprintf(path, sizeof path, "%s/%d", directory, number);
    must(MPI_File_open(MPI_COMM_WORLD, path,
                       MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                       &file),
         "MPI_File_open");
    return file;
}

/* glibc's sem_open reads errno after a munmap, on which UCX may have put a hook. */
static void munmap_keeps_errno(void)
{
    for (int turn = 0; turn < 2 * SIZES; turn++) {
        void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        volatile int *error = &errno;
        *error = EEXIST;
        munmap(page, 1);
        expect_int("errno after munmap", *error, EEXIST);
        call_run(on_ints(BCAST, MPI_COMM_WORLD, path_counts[turn % SIZES]));
    }
}

static void three_hundred_files(void)
{
    char directory[PATH_BYTES];

    make_directory(directory);
    for (int i = 0; i < 300; i++) {
        MPI_File file = open_file(directory, i);
        must(MPI_File_close(&file), "MPI_File_close");
    }
    remove_directory(directory);
}

/* The ranks' ints alternate in the file. */
static void collective_writes(void)
{
    enum { COUNT = 5000 };
    static int own[COUNT], all[COUNT * MAX_RANKS];
    MPI_Datatype spaced = spaced_int(ranks);
    char directory[PATH_BYTES];
    MPI_Request request;

    for (int i = 0; i < COUNT; i++) {
        own[i] = i * ranks + rank;
    }
    make_directory(directory);
    MPI_File file = open_file(directory, 0);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, spaced, "native",
                      MPI_INFO_NULL);
    must(MPI_File_write_all(file, own, COUNT / 2, MPI_INT, MPI_STATUS_IGNORE), "a write");
    must(MPI_File_iwrite_all(file, own + COUNT / 2, COUNT / 2, MPI_INT, &request), "a write");
    call_run(on_ints(ALLREDUCE, MPI_COMM_WORLD, 1));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    must(MPI_File_read_all(file, all, COUNT * ranks, MPI_INT, MPI_STATUS_IGNORE), "a read");
    for (int i = 0; i < COUNT * ranks; i++) {
        expect_int("an int in the file", all[i], i);
    }
    MPI_File_close(&file);
    MPI_Type_free(&spaced);
    remove_directory(directory);
}

/* Within a node, since Open MPI has no windows over TCP. */
static void windows(void)
{
    MPI_Comm node;
    int place, size;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &size);
    for (int turn = 0; turn < 4; turn++) {
        const int sent = 100 * turn + place;
        MPI_Win window;
        int *cell;
        (turn % 2 == 0 ? MPI_Win_allocate : MPI_Win_allocate_shared)(
            sizeof *cell, sizeof *cell, MPI_INFO_NULL, node, &cell, &window);
        call_t pending = on_ints(ALLREDUCE, node, path_counts[1]);
        call_start(&pending);
        MPI_Win_fence(0, window);
        MPI_Put(&sent, 1, MPI_INT, (place + 1) % size, 0, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        expect_int("the window's int", *cell, 100 * turn + (place + size - 1) % size);
        call_finish(&pending);
        MPI_Win_free(&window);
    }
    MPI_Comm_free(&node);
}

/* Rank 0 waits in mv2, while rank 1 needs Open MPI to take a long message from it. */
static void messages_move_during_a_call(void)
{
    const int count = path_counts[SIZES - 1];
    int *data = allocate((size_t)count, sizeof *data);
    MPI_Request request = MPI_REQUEST_NULL;

    if (rank == 0) {
        MPI_Irecv(data, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    } else if (rank == 1) {
        be_late(1, 5);
        data[count - 1] = 7;
        MPI_Ssend(data, count, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    witness_begin();
    MPI_Barrier(MPI_COMM_WORLD);
    expect_served();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_int("the message's end", data[count - 1], rank < 2 ? 7 : 0);
    free(data);
}

static int call_at_finalize(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    expect_all_served(MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

/* Libraries clean up this way: MPI_Finalize frees the attributes of MPI_COMM_SELF first. */
static void calls_inside_finalize(void)
{
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

const scenario_t service_scenarios[] = {
    SCENARIO(munmap_keeps_errno),
    SCENARIO(three_hundred_files),
    SCENARIO(collective_writes),
    SCENARIO(windows),
    SCENARIO(messages_move_during_a_call),
    SCENARIO(calls_inside_finalize),
    {0},
};
