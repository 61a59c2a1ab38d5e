/* One test that is skipped, and one that fails if the program has an argument. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void skips(void **state)
{
    (void)state;
    skip();
}

static void has_no_argument(void **state)
{
    assert_null(*state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skips),
        cmocka_unit_test_prestate(has_no_argument, argc > 1 ? argv[1] : NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
