/* Under Yama's ptrace_scope 1, a rank admits no more than it must. The kernel's part is played
 * here, by stand-ins for the calls that ask for the permission and that need it. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

#include "harness/confine.h"
#include "harness/drive.h"
#include "harness/nodes.h"
#include "harness/subjob.h"

#define STAND_IN __attribute__((visibility("default")))

enum { RANKS = 4, LONG_COUNT = 100000 };

/* Shared by all ranks. */
static struct record {
    _Atomic pid_t pid;
    _Atomic unsigned long admitted;
    _Atomic unsigned requests, long_copies;
} * records;

static const world_options_t defaults;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

STAND_IN int prctl(int option, ...)
{
    unsigned long words[4];
    va_list arguments;

    va_start(arguments, option);
    for (size_t index = 0; index < MV2_COUNT_OF(words); index++) {
        words[index] = va_arg(arguments, unsigned long);
    }
    va_end(arguments);
    if (option != PR_SET_PTRACER) {
        return (int)syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
    }
    records[job_rank()].admitted = words[0];
    records[job_rank()].requests++;
    return 0;
}

/* All ranks have one parent. */
static ssize_t copy(long call, pid_t pid, const struct iovec *here, const struct iovec *there)
{
    for (struct record *record = records; record < records + RANKS; record++) {
        if (record->pid != pid || pid == getpid()) {
            continue;
        }
        if (record->admitted != PR_SET_PTRACER_ANY &&
            record->admitted != (unsigned long)getppid()) {
            errno = EPERM;
            return -1;
        }
        record->long_copies += here->iov_len > MV2_KIB;
    }
    return syscall(call, pid, here, 1UL, there, 1UL, 0UL);
}

STAND_IN ssize_t process_vm_readv(pid_t pid, const struct iovec *here, unsigned long here_count,
                                  const struct iovec *there, unsigned long there_count,
                                  unsigned long flags)
{
    REQUIRE(here_count == 1 && there_count == 1 && flags == 0);
    return copy(SYS_process_vm_readv, pid, here, there);
}

STAND_IN ssize_t process_vm_writev(pid_t pid, const struct iovec *here, unsigned long here_count,
                                   const struct iovec *there, unsigned long there_count,
                                   unsigned long flags)
{
    REQUIRE(here_count == 1 && there_count == 1 && flags == 0);
    return copy(SYS_process_vm_writev, pid, here, there);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* UCX does this where it finds Yama. */
STAND_IN ucs_status_t ucp_init_version(unsigned api_major_version, unsigned api_minor_version,
                                       const ucp_params_t *params, const ucp_config_t *config,
                                       ucp_context_h *context_p)
{
    __typeof__(ucp_init_version) *real =
        dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_init_version");

    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0UL, 0UL, 0UL);
    return real(api_major_version, api_minor_version, params, config, context_p);
}

static void prepare(void)
{
    records = mmap(NULL, RANKS * sizeof *records, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(records != MAP_FAILED);
}

static void job(void)
{
    records[job_rank()].pid = getpid();
    fputs("alltoall * * * linear\n", job_tuning_file());
    world_t world = world_open(defaults);
    call_run(&world.team, (spec_t){UCC_COLL_TYPE_ALLTOALL, .count = LONG_COUNT});
    world_close(&world);
}

static unsigned long_copies(void)
{
    unsigned count = 0;
    for (unsigned rank = 0; rank < RANKS; rank++) {
        count += records[rank].long_copies;
    }
    return count;
}

static void require_of_all(unsigned long admitted)
{
    for (unsigned rank = 0; rank < RANKS; rank++) {
        REQUIRE(records[rank].admitted == admitted);
    }
}

static void ranks_admit_their_launcher(void)
{
    prepare();
    subjob_pass(RANKS, job, NULL);
    require_of_all((unsigned long)getpid());
    REQUIRE(long_copies() > 0);
}

static void also_beside_ucx(void)
{
    prepare();
    nodes_pretend("aabb");
    subjob_pass(RANKS, job, NULL);
    require_of_all((unsigned long)getpid());
}

static void a_wider_permission_stays(void)
{
    prepare();
    records[1].admitted = PR_SET_PTRACER_ANY;
    subjob_pass(RANKS, job, NULL);
    REQUIRE(records[1].requests == 0 && records[2].requests == 1 && long_copies() > 0);
}

static void job_with_a_filter(void)
{
    if (job_rank() == 1) {
        forbid_cross_memory_copy();
    }
    job();
}

/* What refuses rank 1 is not Yama. */
static void and_stays_beside_a_filter(void)
{
    prepare();
    for (unsigned rank = 0; rank < RANKS; rank++) {
        records[rank].admitted = PR_SET_PTRACER_ANY;
    }
    subjob_pass(RANKS, job_with_a_filter, "rank 1: cannot copy from the memory of rank 0");
    require_of_all(PR_SET_PTRACER_ANY);
}

static void nobody_is_admitted_without_need(void)
{
    prepare();
    job_set("UCC_TL_MV2_CMA=n");
    subjob_pass(RANKS, job, NULL);
    require_of_all(0);
}

static void init_is_never_admitted(void)
{
    confine_to_pid_namespace();
    prepare();
    subjob_pass(RANKS, job, "rank 0: cannot copy from the memory of rank 1");
    require_of_all(0);
    REQUIRE(long_copies() == 0);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {AS_LAUNCHER(ranks_admit_their_launcher)},      {AS_LAUNCHER(also_beside_ucx)},
        {AS_LAUNCHER(a_wider_permission_stays)},        {AS_LAUNCHER(and_stays_beside_a_filter)},
        {AS_LAUNCHER(nobody_is_admitted_without_need)}, {AS_LAUNCHER(init_is_never_admitted)},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
