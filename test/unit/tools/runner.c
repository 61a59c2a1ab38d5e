#include "runner.h"

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char directory[32];
static char output[1 << 16], complaints[1 << 12];

int enter_scratch_directory(void **state)
{
    (void)state;
    snprintf(directory, sizeof directory, "mv2_info_test.XXXXXX");
    return mkdtemp(directory) == NULL || chdir(directory) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int leave_scratch_directory(void **state)
{
    (void)state;
    return chdir("..") != 0 || nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

void write_executable(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(chmod(path, S_IRWXU), 0);
}

static void read_file(const char *path, char *text, size_t capacity)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
}

void run_info(const char *settings, const char *arguments, int expected_status)
{
    char command[4096];
    snprintf(command, sizeof command, "env -i %s '%s' >out 2>err %s", settings, MV2_INFO,
             arguments);
    const int status = system(command); /* NOLINT(cert-env33-c): the text is the test's own. */
    read_file("out", output, sizeof output);
    read_file("err", complaints, sizeof complaints);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_status) {
        fail_msg("'%s' ended with %#x:\n%s%s", arguments, (unsigned)status, output, complaints);
    }
}

static void assert_holds(const char *text, const char *expected)
{
    if (strstr(text, expected) == NULL) {
        fail_msg("'%s' is not in:\n%s", expected, text);
    }
}

void assert_prints(const char *expected)
{
    assert_holds(output, expected);
}

void assert_does_not_print(const char *unwanted)
{
    assert_null(strstr(output, unwanted));
}

void assert_warns(const char *expected)
{
    assert_holds(complaints, expected);
}

void assert_only_complains(const char *expected)
{
    assert_warns(expected);
    assert_int_equal(strcspn(complaints, "\n") + 1, strlen(complaints));
    assert_string_equal(output, "");
}
