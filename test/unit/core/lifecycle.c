/* A context's life leaves errno alone. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <stdlib.h>

#include "core/mv2.h"

static void on_error(mv2_status_t status)
{
    fail_msg("status %d", status);
}

/* Without an allgather it opens UCX, which tries many things that fail. */
static void errno_is_kept(void **state)
{
    (void)state;
    const bool threaded = false;
    const mv2_front_end_t front_end = {.threaded = &threaded, .on_error = on_error};
    mv2_settings_t settings;
    mv2_error_t error = {0};

    setenv("UCX_NET_DEVICES", "lo", true);
    mv2_settings_read(&settings, "", &error);
    errno = EDOM;
    mv2_context_t *context = mv2_context_open(&settings, &front_end);
    const mv2_status_t status = mv2_context_connect(context, (mv2_addresses_t){0});
    mv2_serve_peers(context);
    mv2_context_close(context);
    assert_int_equal(errno, EDOM);
    assert_int_equal(status, MV2_OK);
    mv2_settings_release(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errno_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
