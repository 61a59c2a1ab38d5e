/* Settings from the environment and UCC's configuration file, read without UCC. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "core/mv2.h"

static char home[32], path[64];
static mv2_settings_t settings;
static mv2_error_t error;

static int set_up(void **state)
{
    (void)state;
    snprintf(home, sizeof home, "/tmp/mv2-settings-XXXXXX");
    assert_non_null(mkdtemp(home));
    snprintf(path, sizeof path, "%s/ucc.conf", home);
    clearenv();
    return setenv("HOME", home, true);
}

static int tear_down(void **state)
{
    (void)state;
    mv2_settings_release(&settings);
    settings = (mv2_settings_t){0};
    unlink(path);
    return rmdir(home);
}

static void write_bytes(const char *bytes, size_t length)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fclose(file);
}

static void write_file(const char *text)
{
    write_bytes(text, strlen(text));
}

static mv2_switch_t try_to_read(void)
{
    mv2_settings_release(&settings);
    error.text[0] = '\0';
    return mv2_settings_read(&settings, "OMPI_", &error);
}

static mv2_switch_t read_settings(void)
{
    const mv2_switch_t wish = try_to_read();
    assert_string_equal(error.text, "");
    return wish;
}

static mv2_switch_t expect_error(const char *part)
{
    const mv2_switch_t wish = try_to_read();
    if (strstr(error.text, part) == NULL) {
        fail_msg("'%s' is not in '%s'", part, error.text);
    }
    return wish;
}

static void the_defaults_are_the_manuals(void **state)
{
    (void)state;
    assert_int_equal(read_settings(), MV2_SWITCH_UNSET);
    assert_string_equal(settings.tuning, "default");
    assert_string_equal(settings.tune, "");
    assert_string_equal(settings.report, "n");
    assert_true(settings.shm && settings.cma && settings.puts);
    assert_false(settings.reproducible || settings.watchdog_abort || settings.check);
    assert_int_equal(settings.report_wait, 60);
    assert_int_equal(settings.watchdog, 300);
    assert_int_equal(settings.streaming, UCS_CONFIG_AUTO);
    assert_int_equal(settings.log_level, MV2_LOG_WARN);
    assert_int_equal(settings.min_team_size, 1);
}

static void values_are_spelt_as_for_ucc(void **state)
{
    (void)state;
    setenv("UCC_TL_MV2_SHM", "no", true);
    setenv("UCC_TL_MV2_WATCHDOG", "2m", true);
    setenv("UCC_TL_MV2_STREAMING", "off", true);
    setenv("UCC_TL_MV2_LOG_LEVEL", "INFO", true);
    setenv("UCC_TL_MV2_MIN_TEAM_SIZE", "12", true);
    read_settings();
    assert_false(settings.shm);
    assert_int_equal(settings.watchdog, 120);
    assert_int_equal(settings.streaming, UCS_CONFIG_OFF);
    assert_int_equal(settings.log_level, MV2_LOG_INFO);
    assert_int_equal(settings.min_team_size, 12);
}

static void a_bad_value_is_named_and_leaves_the_default(void **state)
{
    (void)state;
    setenv("OMPI_UCC_TL_MV2_SHM", "perhaps", true);
    setenv("UCC_TL_MV2_CHECK", "y", true);
    expect_error("OMPI_UCC_TL_MV2_SHM is 'perhaps'; give <y|n>");
    assert_true(settings.shm && settings.check);
}

static void the_list_of_layers_is_the_switch(void **state)
{
    (void)state;
    const char *const on[] = {"mv2", "mv2,ucp", "ucp,mv2"};
    const char *const unset[] = {"all", "^ucp", "^mv22,self"};
    const char *const off[] = {"", "ucp", "mv22", "xmv2,mv", "^mv2", "^ucp,mv2"};

    for (size_t index = 0; index < MV2_COUNT_OF(on); index++) {
        setenv("UCC_TLS", on[index], true);
        assert_int_equal(read_settings(), MV2_SWITCH_ON);
    }
    for (size_t index = 0; index < MV2_COUNT_OF(off); index++) {
        setenv("UCC_TLS", off[index], true);
        assert_int_equal(read_settings(), MV2_SWITCH_OFF);
    }
    for (size_t index = 0; index < MV2_COUNT_OF(unset); index++) {
        setenv("UCC_TLS", unset[index], true);
        assert_int_equal(read_settings(), MV2_SWITCH_UNSET);
    }
    setenv("UCC_CL_BASIC_TLS", "mv2", true);
    assert_int_equal(read_settings(), MV2_SWITCH_ON);
    setenv("OMPI_UCC_TLS", "ucp", true);
    assert_int_equal(read_settings(), MV2_SWITCH_OFF);
}

static void only_a_plain_score_of_0_switches_off(void **state)
{
    (void)state;
    setenv("UCC_TLS", "mv2", true);
    setenv("UCC_TL_MV2_TUNE", "bcast:0", true);
    assert_int_equal(read_settings(), MV2_SWITCH_ON);
    setenv("UCC_TL_MV2_TUNE", "0", true);
    assert_int_equal(read_settings(), MV2_SWITCH_OFF);
}

/* Each name outranks those before it. */
static void names_rank_as_in_ucc(void **state)
{
    (void)state;
    const char *const in_file[] = {"OMPI_UCC_", "UCC_", "OMPI_UCC_TL_MV2_", "UCC_TL_MV2_"};
    const char *const in_environment[] = {"UCC_", "UCC_TL_MV2_", "OMPI_UCC_", "OMPI_UCC_TL_MV2_"};
    char text[256] = "";
    unsigned size = 1;

    for (size_t index = 0; index < MV2_COUNT_OF(in_file); index++) {
        const size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "%sMIN_TEAM_SIZE=%u\n", in_file[index],
                 ++size);
        write_file(text);
        read_settings();
        assert_int_equal(settings.min_team_size, size);
    }
    for (size_t index = 0; index < MV2_COUNT_OF(in_environment); index++) {
        char value[16];
        snprintf(text, sizeof text, "%sMIN_TEAM_SIZE", in_environment[index]);
        snprintf(value, sizeof value, "%u", ++size);
        setenv(text, value, true);
        read_settings();
        assert_int_equal(settings.min_team_size, size);
    }
    setenv("UCC_SHM", "n", true); /* No other layer has this setting. */
    read_settings();
    assert_true(settings.shm);
}

static void files_come_in_many_forms(void **state)
{
    (void)state;
    const char *const files[] = {
        "UCC_TLS=mv2\nUCC_TL_MV2_TUNE=a:b#c=d;e\n",
        "UCC_TLS=mv2\nUCC_TL_MV2_TUNE=a:b#c=d;e",
        "UCC_TLS=mv2\r\n\r\nUCC_TL_MV2_TUNE=a:b#c=d;e\r\n",
        "\xef\xbb\xbfUCC_TLS=mv2\r\nUCC_TL_MV2_TUNE=a:b#c=d;e",
        " \tUCC_TLS : mv2 \nUCC_TL_MV2_TUNE\t=\ta:b#c=d;e\t\n\n",
        "# UCC_TLS=ucp\n  ;UCC_TLS=ucp\nUCC_TLS=mv2 ; ucp\nUCC_TL_MV2_TUNE=a:b#c=d;e\t;f\n#",
        "UCC_TLS=mv2\nUCC_TL_MV2_TUNE=a:b#c=d;e\n[ppn=2 nnodes=1] ; x\nUCC_TL_MV2_TUNE=0\n",
        "[team_size=2]\nUCC_TLS=ucp\n[]\nUCC_TLS=mv2\nUCC_TL_MV2_TUNE=a:b#c=d;e\n",
        "UCC_TL_MV2_REPORT=\nUCC_TLS=mv2\nUCC_TL_UCP_TUNE=0\nUCC_TL_MV2_TUNE=a:b#c=d;e\n",
    };
    for (size_t index = 0; index < MV2_COUNT_OF(files); index++) {
        write_file(files[index]);
        assert_int_equal(read_settings(), MV2_SWITCH_ON);
        assert_string_equal(settings.tune, "a:b#c=d;e");
    }
    write_file("");
    assert_int_equal(read_settings(), MV2_SWITCH_UNSET);
}

static void the_file_can_be_named_or_done_without(void **state)
{
    (void)state;
    const char *const nothing[] = {"", "/no/such/file", home};

    write_file("UCC_TLS=mv2\n");
    for (size_t index = 0; index < MV2_COUNT_OF(nothing); index++) {
        setenv("UCC_CONFIG_FILE", nothing[index], true);
        assert_int_equal(read_settings(), MV2_SWITCH_UNSET);
    }
    setenv("UCC_CONFIG_FILE", "Auto", true);
    assert_int_equal(read_settings(), MV2_SWITCH_ON);
    unsetenv("HOME");
    assert_int_equal(read_settings(), MV2_SWITCH_UNSET);
    setenv("UCC_CONFIG_FILE", path, true);
    assert_int_equal(read_settings(), MV2_SWITCH_ON);
}

static void a_file_that_ucc_refuses_is_an_error(void **state)
{
    (void)state;
    write_file("# settings\r\nUCC_TL_MV2_CHECK y\r\nUCC_TLS=mv2\r\n");
    assert_int_equal(expect_error("ucc.conf:2: write"), MV2_SWITCH_ON);
    write_file("TLS=mv2\n");
    expect_error("ucc.conf:1: write");
    write_file("\n\n[ppn=2\n");
    expect_error("ucc.conf:3: write");
    write_file("UCC_TL_MV2_CHECK=y\nUCC_TL_MV2_CHECK=n\n");
    expect_error("sets UCC_TL_MV2_CHECK twice");
    write_bytes("\xff\xfeU\0C\0C\0", 8);
    expect_error("save it as UTF-8");
    assert_int_equal(truncate(path, MV2_MIB + 1), 0);
    expect_error("longer than 1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_defaults_are_the_manuals, set_up, tear_down),
        cmocka_unit_test_setup_teardown(values_are_spelt_as_for_ucc, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_value_is_named_and_leaves_the_default, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_list_of_layers_is_the_switch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_a_plain_score_of_0_switches_off, set_up, tear_down),
        cmocka_unit_test_setup_teardown(names_rank_as_in_ucc, set_up, tear_down),
        cmocka_unit_test_setup_teardown(files_come_in_many_forms, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_file_can_be_named_or_done_without, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_file_that_ucc_refuses_is_an_error, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
