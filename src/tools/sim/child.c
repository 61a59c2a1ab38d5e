#include "tools/sim/child.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct report {
    bool is_complete;
    mv2_error_t error;
    char result[];
} report_t;

static _Noreturn void be_the_child(const mv2_chore_t *chore, report_t *report, int output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){chore->cpu_seconds, chore->cpu_seconds + 1});
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    chore->task(chore->context, chore->result, &report->error);
    memcpy(report->result, chore->result, chore->result_bytes);
    report->is_complete = true;
    _exit(EXIT_SUCCESS);
}

/* A limit on address space would count buffers that SimGrid's MPI allocates and never touches. */
static bool is_too_large(pid_t child)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", child);
    FILE *file = fopen(text, "re");
    if (file == NULL) {
        return false;
    }
    const char *second = fgets(text, sizeof text, file) != NULL ? strchr(text, ' ') : NULL;
    fclose(file);
    const long resident_pages = second != NULL ? strtol(second, NULL, 10) : 0;
    return resident_pages * getpagesize() >= (long)MV2_MAX_CHILD_GIB << 30;
}

/* Until the child ends. Keeps the start of what it says. False if it grew too large. */
static bool watch(pid_t child, int output, mv2_error_t *words)
{
    size_t kept = 0;
    for (;;) {
        char rest[4096];
        if (poll(&(struct pollfd){output, POLLIN, 0}, 1, 100) > 0) {
            const size_t room = sizeof words->text - 1 - kept;
            const ssize_t count =
                room > 0 ? read(output, words->text + kept, room) : read(output, rest, sizeof rest);
            if (count <= 0) {
                return true;
            }
            kept += room > 0 ? (size_t)count : 0;
        }
        if (is_too_large(child)) {
            kill(child, SIGKILL);
            return false;
        }
    }
}

static mv2_child_end_t await(const mv2_chore_t *chore, pid_t child, int output,
                             const report_t *report, mv2_error_t *error)
{
    mv2_error_t words = {0};
    int status = 0;
    const bool fitted = watch(child, output, &words);
    waitpid(child, &status, 0);

    if (report->is_complete) {
        memcpy(chore->result, report->result, chore->result_bytes);
        mv2_fail(error, "%s", report->error.text);
        return MV2_RETURNED;
    }
    if (!fitted) {
        mv2_fail(error, "the simulation needs more than %d GiB", MV2_MAX_CHILD_GIB);
        return MV2_EXHAUSTED;
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
        mv2_fail(error, "the simulation needs more than the --limit of %" PRIu64 " s",
                 chore->cpu_seconds);
        return MV2_EXHAUSTED;
    }
    const char *first = words.text + strspn(words.text, "\n");
    const char *end = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited";
    first = *first != '\0' ? first : end;
    mv2_fail(error, "SimGrid gave up: %.*s", (int)strcspn(first, "\n"), first);
    return MV2_DIED;
}

mv2_child_end_t mv2_child_run(const mv2_chore_t *chore, mv2_error_t *error)
{
    const size_t bytes = sizeof(report_t) + chore->result_bytes;
    report_t *report = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1};
    mv2_child_end_t ending = MV2_DIED;

    fflush(NULL);
    const pid_t child = report != MAP_FAILED && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        be_the_child(chore, report, ends[1]);
    }
    if (child < 0) {
        mv2_fail(error, "cannot start a simulation (%s)", strerror(errno));
    }
    close(ends[1]);
    if (child > 0) {
        ending = await(chore, child, ends[0], report, error);
    }
    close(ends[0]);
    munmap(report, bytes);
    return ending;
}
