/* Telling a process that has ended from one that has merely stopped. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "transport/machine/process.h"

static void await_state(pid_t child, int state)
{
    siginfo_t info;
    assert_int_equal(waitid(P_PID, (id_t)child, &info, state), 0);
}

static void a_killed_process_has_ended_before_it_is_reaped(void **state)
{
    (void)state;
    const pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        _exit(0);
    }
    assert_true(child > 0);
    await_state(child, WSTOPPED);
    const bool ended_when_stopped = mv2_process_has_ended(child);
    kill(child, SIGKILL);
    await_state(child, WEXITED | WNOWAIT);
    assert_false(ended_when_stopped);
    assert_true(mv2_process_has_ended(child));
    await_state(child, WEXITED);
    assert_true(mv2_process_has_ended(child));
    assert_false(mv2_process_has_ended(getpid()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_process_has_ended_before_it_is_reaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
