/* Prints what MPI has done to the process, after its start, after some calls and after its end.
 * Each line is "RANK MOMENT TOPIC: ...". With NO_MEMFD set, it cannot make files without a name. */
#include "mpi/check.h"
#include "mpi/sum.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <ucm/api/ucm.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

#define STAND_IN __attribute__((visibility("default")))
#define REAL(function) ((__typeof__(function) *)real(#function))

enum { MAX_DESCRIPTOR = 1024, LONG_COUNT = 100000 };

static int rank, workers, hooks;

static void *real(const char *name)
{
    return dlsym(dlopen("libucp.so.0", RTLD_LAZY), name);
}

STAND_IN ucs_status_t ucp_worker_create(ucp_context_h context, const ucp_worker_params_t *params,
                                        ucp_worker_h *worker_p)
{
    workers++;
    return REAL(ucp_worker_create)(context, params, worker_p);
}

STAND_IN ucs_status_t ucm_set_event_handler(int events, int priority, ucm_event_callback_t cb,
                                            void *arg)
{
    hooks++;
    return REAL(ucm_set_event_handler)(events, priority, cb, arg);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
STAND_IN int memfd_create(const char *name, unsigned flags)
{
    if (getenv("NO_MEMFD") != NULL) {
        errno = ENOSYS;
        return -1;
    }
    return REAL(memfd_create)(name, flags);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    if (folder == NULL) {
        fail("cannot read %s", path);
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

static int count_listeners(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTOR; descriptor++) {
        int listens = 0;
        getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
        count += listens;
    }
    return count;
}

static void print_signals(void)
{
    sigset_t blocked;

    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        Dl_info owner = {.dli_fname = "ignored"};

        sigaction(number, NULL, &action);
        dladdr((void *)action.sa_handler, &owner);
        if (action.sa_handler != SIG_DFL) {
            printf(" %d=%s", number, basename(owner.dli_fname ? owner.dli_fname : "ignored"));
        }
        if (sigismember(&blocked, number) == 1) {
            printf(" %d=blocked", number);
        }
    }
}

static void describe(const char *moment)
{
    printf("%d %s listeners: %d\n", rank, moment, count_listeners());
    printf("%d %s threads: %d\n", rank, moment, count_entries("/proc/self/task"));
    printf("%d %s descriptors: %d\n", rank, moment, count_entries("/proc/self/fd"));
    printf("%d %s workers: %d\n", rank, moment, workers);
    printf("%d %s hooks: %d\n", rank, moment, hooks);
    printf("%d %s limits:", rank, moment);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit;
        getrlimit(resource, &limit);
        printf(" %ld/%ld", (long)limit.rlim_cur, (long)limit.rlim_max);
    }
    printf("\n%d %s signals:", rank, moment);
    print_signals();
    printf("\n");
    fflush(stdout);
}

/* Rank 0 comes late to each, so that the others wait. */
static void make_calls(void)
{
    static int own[LONG_COUNT], sums[LONG_COUNT];
    int changes = 0;

    for (int round = 0; round < 4; round++) {
        const int count = round < 2 ? 1 : LONG_COUNT;
        MPI_Request request;

        usleep(rank == 0 ? 5000 : 0);
        errno = EDOM;
        MPI_Allreduce(own, sums, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Ibcast(sums, count, MPI_INT, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        changes += errno != EDOM;
    }
    printf("%d calls errno: %s\n", rank, changes == 0 ? "kept" : "changed");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    describe("start");
    make_calls();
    sum_ranks(MPI_COMM_WORLD, "world");
    describe("calls");
    MPI_Finalize();
    describe("end");
    return EXIT_SUCCESS;
}
