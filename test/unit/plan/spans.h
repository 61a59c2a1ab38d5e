#ifndef MV2_TEST_UNIT_PLAN_SPANS_H
#define MV2_TEST_UNIT_PLAN_SPANS_H

#include <cmocka.h>

#include "plan/span.h"

/* A macro, so that a failure names the caller's line. */
#define ASSERT_SPAN(span, in_buffer, at_offset, of_length) \
    do {                                                   \
        const mv2_span_t found = (span);                   \
        assert_int_equal(found.buffer, in_buffer);         \
        assert_int_equal(found.offset, at_offset);         \
        assert_int_equal(found.length, of_length);         \
        assert_int_equal(found.walk, MV2_WHOLE);           \
    } while (0)

#endif
