/* Runs mv2_info as a user would, in a scratch directory. */
#ifndef MV2_TEST_UNIT_TOOLS_RUNNER_H
#define MV2_TEST_UNIT_TOOLS_RUNNER_H

/* A test's set-up and tear-down. */
int enter_scratch_directory(void **state);
int leave_scratch_directory(void **state);

void write_executable(const char *path, const char *text);

/* `settings` are its whole environment. Both they and `arguments` are in the shell's syntax. */
void run_info(const char *settings, const char *arguments, int expected_status);

/* These look at the last run. */
void assert_prints(const char *expected);
void assert_does_not_print(const char *unwanted);
void assert_warns(const char *expected);

/* One line on the standard error, and no other output. */
void assert_only_complains(const char *expected);

#endif
