/* However long a message is, it takes one write, so those of different ranks cannot mix. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"

/* What `speak` first writes to stderr, through a socket that keeps writes apart. */
static const char *first_write(void (*speak)(int), int width)
{
    static char text[16384];
    const int real_stderr = dup(STDERR_FILENO);
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
    dup2(ends[0], STDERR_FILENO);
    speak(width);
    dup2(real_stderr, STDERR_FILENO);
    const ssize_t length = read(ends[1], text, sizeof text - 1);
    close(real_stderr);
    close(ends[0]);
    close(ends[1]);
    assert_true(length > 0);
    text[length] = '\0';
    return text;
}

static void say_line(int width)
{
    mv2_say("%*s", width, "end");
}

static void say_two_lines(int width)
{
    mv2_paragraph_t paragraph;
    FILE *out = mv2_paragraph_begin(&paragraph);
    fprintf(out, "%*s\n", width, "first");
    fprintf(out, "%*s\n", width, "second");
    mv2_paragraph_end(&paragraph);
}

static void a_line_is_one_write(void **state)
{
    (void)state;
    assert_string_equal(first_write(say_line, 0), "mv2: end\n");
    assert_string_equal(first_write(say_line, 1000) + 1002, "end\n");
}

static void a_line_that_is_cut_still_ends(void **state)
{
    (void)state;
    assert_string_equal(strrchr(first_write(say_line, 10000), ' '), " \n");
}

static void a_paragraph_is_one_write(void **state)
{
    (void)state;
    assert_int_equal(strlen(first_write(say_two_lines, 4999)), 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_one_write),
        cmocka_unit_test(a_line_that_is_cut_still_ends),
        cmocka_unit_test(a_paragraph_is_one_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
