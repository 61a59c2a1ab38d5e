#include "confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "job.h"

static void need(bool granted, const char *right)
{
    if (!granted) {
        job_skip(right);
    }
}

static bool write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    return file != NULL && (fputs(text, file) >= 0) + (fclose(file) == 0) == 2;
}

void confine_to_user_namespace(void)
{
    char user[32];
    char group[32];

    snprintf(user, sizeof user, "%u %u 1", geteuid(), geteuid());
    snprintf(group, sizeof group, "%u %u 1", getegid(), getegid());
    need(unshare(CLONE_NEWUSER) == 0 && write_file("/proc/self/setgroups", "deny") &&
             write_file("/proc/self/uid_map", user) && write_file("/proc/self/gid_map", group),
         "the right to make user namespaces");
}

void confine_to_network_namespace(void)
{
    need(unshare(CLONE_NEWNET) == 0, "the right to make network namespaces");
}

void confine_mounts(void)
{
    if (geteuid() != 0) {
        confine_to_user_namespace();
    }
    need(unshare(CLONE_NEWNS | CLONE_NEWIPC) == 0 &&
             mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0,
         "the right to make mount namespaces");
}

void confine_folder(const char *path, const char *size)
{
    char options[32];

    snprintf(options, sizeof options, "size=%s", size);
    need(mount("tmpfs", path, "tmpfs", 0, options) == 0, "the right to mount");
}

void forbid_system_v_segments(void)
{
    need(write_file("/proc/sys/kernel/shmmni", "0"), "the right to limit System V segments");
}

void confine_to_pid_namespace(void)
{
    int status;

    confine_mounts();
    need(unshare(CLONE_NEWPID) == 0, "the right to make pid namespaces");
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0) {
        REQUIRE(waitpid(child, &status, 0) == child);
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    }
    REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    need(mount("proc", "/proc", "proc", 0, NULL) == 0, "the right to mount /proc");
}

void forbid_cross_memory_copy(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    const struct sock_fprog filter = {MV2_COUNT_OF(steps), steps};

    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
             prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
         "seccomp filters");
}

void drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

    REQUIRE(syscall(SYS_capset, &header, none) == 0);
}
