/* In hostile surroundings a job gets right results with one warning at most, or one clear error. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/confine.h"
#include "harness/drive.h"
#include "harness/nodes.h"
#include "harness/subjob.h"

enum { LONG_COUNT = 100000 };

static const world_options_t defaults;

/* Every pair talks, in messages short and long. */
static void work(team_t *team)
{
    exercise(team, 8);
    call_run(team, (spec_t){UCC_COLL_TYPE_ALLTOALL, .count = LONG_COUNT});
    call_run(team, (spec_t){UCC_COLL_TYPE_BCAST, .count = LONG_COUNT, .root = 1});
}

static void whole_job(void)
{
    world_t world = world_open(defaults);
    work(&world.team);
    world_close(&world);
}

/* Only a job that has turned mv2's shared memory off has any use for /dev/shm, through UCX. */
static void run_with_and_without_shm(void)
{
    subjob_pass(3, whole_job, NULL);
    job_set("UCC_TL_MV2_SHM=n");
    subjob_pass(3, whole_job, NULL);
}

static void tiny_dev_shm(void)
{
    confine_mounts();
    confine_folder("/dev/shm", "64k");
    run_with_and_without_shm();
}

static void no_dev_shm(void)
{
    confine_mounts();
    confine_folder("/dev", "64k");
    run_with_and_without_shm();
}

static void full_dev_shm(void)
{
    confine_mounts();
    confine_folder("/dev/shm", "1m");
    REQUIRE(posix_fallocate(creat("/dev/shm/ballast", 0600), 0, MV2_MIB) == 0);
    run_with_and_without_shm();
}

/* UCX would take this for enough, though it has room for only four of these ranks. */
static void small_dev_shm(void)
{
    confine_mounts();
    confine_folder("/dev/shm", "17m");
    job_set("UCC_TL_MV2_SHM=n UCX_POSIX_SHM_MIN_SIZE=0");
    subjob_pass(6, whole_job, NULL);
}

/* UCX leaks when it cannot make a worker. */
static void whole_job_without_leak_check(void)
{
    whole_job();
    _exit(EXIT_SUCCESS);
}

static void no_shared_memory_for_ucx(void)
{
    confine_mounts();
    confine_folder("/dev/shm", "64k");
    forbid_system_v_segments();
    subjob_pass(3, whole_job, NULL);
    job_set("UCC_TL_MV2_SHM=n");
    subjob_pass(3, whole_job_without_leak_check,
                "^mv2: rank 0: UCX cannot set up its shared memory");
}

/* UCX's shared memory is then the only way to a rank that has none of mv2's. */
static void no_network(void)
{
    job_set("UCX_TLS=sysv,self");
    if (job_rank() == 1) {
        confine_to_network_namespace();
    }
    whole_job();
}

static void copy_forbidden_on_one_rank(void)
{
    if (job_rank() == 1) {
        forbid_cross_memory_copy();
    }
    whole_job();
}

static void copy_forbidden_later(team_t *team)
{
    if (team->rank == 1) {
        forbid_cross_memory_copy();
    }
    work(team);
}

static void run_with_unreadable(unsigned rank)
{
    drop_capabilities();
    REQUIRE(prctl(PR_SET_DUMPABLE, job_rank() != rank) == 0);
    whole_job();
}

static void unreadable_peer(void)
{
    run_with_unreadable(2);
}

static void unreadable_leader(void)
{
    run_with_unreadable(0);
}

/* Nothing goes over UCX, which could not even start here. */
static void job_in_shared_memory(void)
{
    job_set("UCX_TLS=tcp UCX_NET_DEVICES=none");
    whole_job();
}

/* Not two of them: UCC refuses ranks that have the same pid under one kernel. */
static void separate_pid_namespaces(void)
{
    if (job_rank() == 2) {
        confine_to_pid_namespace();
    }
    job_in_shared_memory();
}

static void separate_user_namespaces(void)
{
    if (job_rank() != 1) {
        confine_to_user_namespace();
    }
    job_in_shared_memory();
}

/* Rank 1 is first late, and then ends. Its pid there is 1, which here names a process that lives.
 */
static void death_in_another_pid_namespace(void)
{
    const spec_t barrier = {.collective = UCC_COLL_TYPE_BARRIER};

    if (job_rank() == 1) {
        confine_to_pid_namespace();
    }
    world_t world = world_open(defaults);
    job_sleep(job_rank() == 1 ? 1 : 0);
    call_run(&world.team, barrier);
    if (job_rank() == 0) {
        REQUIRE(call_wait(call_start(call_new(&world.team, barrier))) < UCC_OK);
    }
    _exit(EXIT_SUCCESS);
}

/* It would wait for ever if mv2 took the calls on the other ranks. */
static void one_rank_without_mv2(void)
{
    int32_t own = 1 << job_rank();
    int32_t sum = 0;

    job_set(job_rank() == 1 ? "UCC_TLS=ucp" : "UCC_TLS=mv2,ucp");
    world_t world = world_open(defaults);
    run_arguments(&world.team,
                  (ucc_coll_args_t){.coll_type = UCC_COLL_TYPE_ALLREDUCE,
                                    .src.info = {&own, 1, UCC_DT_INT32, UCC_MEMORY_TYPE_HOST},
                                    .dst.info = {&sum, 1, UCC_DT_INT32, UCC_MEMORY_TYPE_HOST},
                                    .op = UCC_OP_SUM});
    REQUIRE(sum == (1 << job_size()) - 1);
    world_close(&world);
}

typedef struct shortage {
    unsigned rank, spare;
    bool after_start, soft;
} shortage_t;

static shortage_t shortage;

static void limit_descriptors(void)
{
    enum { IN_USE = 100 };
    struct rlimit limit;
    int descriptor;

    while ((descriptor = dup(STDERR_FILENO)) < IN_USE) {
        REQUIRE(descriptor >= 0);
    }
    REQUIRE(close(descriptor) == 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = IN_USE + shortage.spare;
    limit.rlim_max = shortage.soft ? limit.rlim_max : limit.rlim_cur;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

/* The first message between nodes goes from rank 0 to rank 2, which only has to accept it. */
static void job_short_of_descriptors(void)
{
    ucc_lib_h lib;
    ucc_context_h context;

    REQUIRE_OK(library_open(defaults, &lib));
    if (job_rank() == shortage.rank && !shortage.after_start) {
        limit_descriptors();
    }
    if (context_open(defaults, lib, &context) != UCC_OK) {
        _exit(EXIT_FAILURE);
    }
    if (job_rank() == shortage.rank && shortage.after_start) {
        limit_descriptors();
    }
    team_t team = team_create(context, team_by_oob(everyone()));
    call_run(&team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 1});
    call_run(&team, (spec_t){UCC_COLL_TYPE_ALLTOALL, .count = 1000});
    oob_barrier();
    _exit(EXIT_SUCCESS); /* The leak checker would need descriptors. */
}

/* A program that uses select() may depend on it. */
static void low_soft_limit_stays(void)
{
    nodes_pretend("aab");
    shortage = (shortage_t){.spare = 4, .soft = true};
    REQUIRE(!subjob_pass_or_explain(3, job_short_of_descriptors, "of this process's 104 file"));
}

static void low_hard_limit_on_descriptors(void)
{
    nodes_pretend("aab");
    while (!subjob_pass_or_explain(3, job_short_of_descriptors, "file descriptors are free")) {
        shortage.spare += suite_is_full() ? 1 : 4;
        REQUIRE_OF_SUBJOB(shortage.spare < 40);
    }
    REQUIRE(shortage.spare > 0);
}

/* If it is UCX that cannot accept a connection, it says why, and may abort the rank that called. */
static void descriptors_run_out_later(void)
{
    nodes_pretend("aab");
    shortage = (shortage_t){.after_start = true};
    REQUIRE(!subjob_pass_or_explain(3, job_short_of_descriptors, "file descriptors are free"));

    shortage.rank = 2;
    const char *failure = subjob_run(3, job_short_of_descriptors).failure;
    REQUIRE_OF_SUBJOB(failure != NULL && failure != job_timed_out);
    REQUIRE_OF_SUBJOB(subjob_lines("max open files limit|file descriptors are free") > 0);
}

/* The child writes over its copy of the buffers while peers copy from and to the parent's. */
static void fork_during_calls(team_t *team)
{
    for (uint64_t count = 1; count <= LONG_COUNT; count *= 300) {
        call_t *call = call_start(call_new(team, (spec_t){UCC_COLL_TYPE_ALLTOALL, .count = count}));
        const pid_t child = fork();
        int status;

        if (child == 0) {
            call_refill(call);
            REQUIRE(job_arena_bytes() == 0);
            execlp("true", "true", NULL);
            FAIL("cannot run 'true'");
        }
        call_finish(call);
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
        REQUIRE(job_arena_bytes() > 0);
    }
    work(team);
}

/* Their teams have the same ids and make the same calls, at the same time. */
static void two_jobs_at_once(void)
{
    const unsigned job = job_rank() % 2;
    const members_t members = {3, {job, job + 2, job + 4}};

    oob_barrier();
    world_t world = world_open((world_options_t){.members = &members});
    world.team.calls = job == 0 ? 0 : 1000;
    for (uint64_t count = 1; count <= LONG_COUNT; count *= 10) {
        oob_barrier();
        call_run(&world.team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = count});
    }
    world_close(&world);
}

#define NO_COPY "cannot copy from the memory of rank .*Operation not permitted.* copied twice"
#define NO_ARENA "rank 0: cannot pass the node's shared memory to rank 1 .* use UCX"

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {AS_LAUNCHER(tiny_dev_shm)},
        {AS_LAUNCHER(full_dev_shm)},
        {AS_LAUNCHER(small_dev_shm)},
        {AS_LAUNCHER(no_dev_shm)},
        {AS_LAUNCHER(no_shared_memory_for_ucx)},
        {ON_ITS_OWN(no_network), .ranks = {"3"}, .messages = {NO_ARENA}},
        {ON_ITS_OWN(copy_forbidden_on_one_rank), .ranks = {"3"}, .messages = {"rank 1: " NO_COPY}},
        {ON_WORLD(copy_forbidden_later), .ranks = {"3"}},
        {ON_ITS_OWN(unreadable_peer), .ranks = {"3"}, .messages = {"rank 0: " NO_COPY}},
        {ON_ITS_OWN(unreadable_leader), .ranks = {"3"}, .messages = {"rank 1: " NO_COPY}},
        {ON_ITS_OWN(separate_pid_namespaces), .ranks = {"4"}},
        {ON_ITS_OWN(separate_user_namespaces), .ranks = {"4"}},
        {ON_ITS_OWN(death_in_another_pid_namespace), .ranks = {"2"}, .needs_these_ranks = true,
         .messages = {"barrier failed: rank 1 .* has died"}},
        {ON_ITS_OWN(one_rank_without_mv2), .ranks = {"3"}},
        {AS_LAUNCHER(low_soft_limit_stays)},
        {AS_LAUNCHER(low_hard_limit_on_descriptors)},
        {AS_LAUNCHER(descriptors_run_out_later)},
        {ON_WORLD(fork_during_calls), .ranks = {"3", "", "", "", "4"}},
        {ON_ITS_OWN(two_jobs_at_once), .ranks = {"6", "", "", "", "6"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
