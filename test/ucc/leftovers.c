/* What a job holds is closed to other users, and is gone when the job is, however it ends. */
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/confine.h"
#include "harness/drive.h"
#include "harness/nodes.h"
#include "harness/subjob.h"

enum { STRANGER = 65534, MOMENTS = 6 };

static const world_options_t defaults;

static int system_v_segments(void)
{
    struct shm_info info;
    REQUIRE(shmctl(0, SHM_INFO, (struct shmid_ds *)&info) >= 0);
    return info.used_ids;
}

/* The stranger is in the job's group. */
static bool stranger_opens(const char *path)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        if (setgroups(0, NULL) != 0 || setuid(STRANGER) != 0) {
            _exit(SKIPPED);
        }
        _exit(open(path, O_RDONLY) >= 0);
    }
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    if (WEXITSTATUS(status) == SKIPPED) {
        job_skip("the right to become another user");
    }
    return WEXITSTATUS(status) != 0;
}

/* Tries each of the arenas that a folder of /proc leads to, and returns their number. */
static unsigned try_arenas(const char *folder)
{
    char pattern[64];
    glob_t paths;
    unsigned count = 0;

    snprintf(pattern, sizeof pattern, "/proc/%d/%s/*", getpid(), folder);
    REQUIRE(glob(pattern, 0, NULL, &paths) == 0);
    for (size_t index = 0; index < paths.gl_pathc; index++) {
        const char *path = paths.gl_pathv[index];
        char target[256] = "";
        struct stat file;
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "memfd:mv2-") != NULL) {
            REQUIRE(!stranger_opens(path));
            REQUIRE(stat(path, &file) != 0 || (file.st_mode & (S_IRWXG | S_IRWXO)) == 0);
            count++;
        }
    }
    globfree(&paths);
    return count;
}

static void closed_to_another_user(void)
{
    REQUIRE(stranger_opens("/dev/null"));
    world_t world = world_open(defaults);
    exercise(&world.team, 4);
    REQUIRE(try_arenas("fd") == 0 && try_arenas("map_files") > 0);
    world_close(&world);
}

static double seconds_to_live;

static void die_in_time(void)
{
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec delay = {
        .it_value = {(time_t)seconds_to_live, (long)(seconds_to_live * 1e9) % 1000000000 | 1}};
    timer_t timer;

    REQUIRE(timer_create(CLOCK_MONOTONIC, &death, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &delay, NULL) == 0);
}

/* It frees neither its teams nor its context. */
static void untidy_job(void)
{
    world_t world = world_open(defaults);

    for (unsigned id = 1; id <= 5; id++) {
        team_t team = team_create(world.team.context, with_id(team_by_map(everyone()), id));
        call_run(&team, (spec_t){UCC_COLL_TYPE_ALLREDUCE, .count = 100000});
        call_run(&team, (spec_t){UCC_COLL_TYPE_BCAST, .count = 100000});
    }
    REQUIRE(system_v_segments() == 0);
    oob_barrier();
    _exit(EXIT_SUCCESS);
}

static void doomed_job(void)
{
    if (job_rank() == 0) {
        die_in_time();
    }
    untidy_job();
}

/* No file ever gets a name, in the folder that serves for everything, so there is no moment at
 * which one could stay. */
static void nothing_stays(void)
{
    const int watcher = inotify_init1(IN_NONBLOCK);
    char events[4096];
    unsigned killed = 0;

    confine_mounts();
    confine_folder("/dev/shm", "64m");
    job_set("TMPDIR=/dev/shm HOME=/dev/shm");
    REQUIRE(chdir("/dev/shm") == 0 && inotify_add_watch(watcher, ".", IN_CREATE) >= 0);
    nodes_pretend("aab");

    const double start = job_time();
    subjob_pass(3, untidy_job, NULL);
    const double whole = job_time() - start;
    for (unsigned moment = 0; moment < MOMENTS; moment++) {
        seconds_to_live = whole * moment / MOMENTS;
        killed += subjob_run(3, doomed_job).failure != NULL;
        REQUIRE(system_v_segments() == 0);
    }
    REQUIRE(killed > 0 && read(watcher, events, sizeof events) < 0);
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_ITS_OWN(closed_to_another_user), .ranks = {"2"}, .needs_these_ranks = true},
        {AS_LAUNCHER(nothing_stays)},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
