/* What the unit tests of the tools share. */
#ifndef MV2_TEST_TOOLS_UNIT_H
#define MV2_TEST_TOOLS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_holds(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL) {
        fail_msg("no '%s' in:\n%s", part, text != NULL ? text : "(nothing)");
    }
}

#endif
