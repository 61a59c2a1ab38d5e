#include <stdlib.h>

#include "plan/builder.h"
#include "plan/cursor.h"
#include "spans.h"

/* Release the result with free(). */
static mv2_plan_t *start_reading(mv2_builder_t *builder, mv2_cursor_t *cursor, uint32_t lane)
{
    const char *error = NULL;
    mv2_plan_t *plan = mv2_builder_finish(builder, &error);
    mv2_builder_release(builder);
    assert_non_null(plan);
    mv2_cursor_start(cursor, plan, lane);
    return plan;
}

static void segments_go_along_and_slots_go_round(void **state)
{
    (void)state;
    const mv2_span_t message = mv2_span(MV2_SRC, 100, 35);
    mv2_builder_t builder = {0};
    mv2_repeat_segments(&builder, message.length, 10);
    mv2_copy(&builder, mv2_slot(mv2_scratch(&builder, 30), 3, message), mv2_segment(message));
    mv2_end_repeat(&builder);
    mv2_cursor_t cursor;
    mv2_plan_t *plan = start_reading(&builder, &cursor, 0);

    for (int turn = 0; turn < 4; turn++) {
        const mv2_step_t *step = mv2_cursor_next(&cursor);
        ASSERT_SPAN(step->source, MV2_SRC, 100 + 10 * turn, turn < 3 ? 10 : 5);
        ASSERT_SPAN(step->target, MV2_SCRATCH, 10 * (turn % 3), turn < 3 ? 10 : 5);
    }
    assert_int_equal(mv2_cursor_next(&cursor)->op, MV2_OP_STOP);
    free(plan);
}

static void a_step_is_skipped_once_its_span_has_run_out(void **state)
{
    (void)state;
    static const mv2_op_t expected[] = {MV2_OP_SEND, MV2_OP_MARK, MV2_OP_MARK,
                                        MV2_OP_MARK, MV2_OP_WAIT, MV2_OP_STOP};
    mv2_builder_t builder = {0};
    mv2_next_lane(&builder);
    mv2_repeat_segments(&builder, 30, 10);
    mv2_send(&builder, &(mv2_group_t){.size = 2}, 1, mv2_segment(mv2_span(MV2_SRC, 0, 10)));
    mv2_mark(&builder);
    mv2_end_repeat(&builder);
    mv2_repeat_segments(&builder, 0, 10); /* It runs once. */
    mv2_wait(&builder);
    mv2_end_repeat(&builder);
    mv2_cursor_t cursor;
    mv2_plan_t *plan = start_reading(&builder, &cursor, 1);

    for (size_t index = 0; index < sizeof expected / sizeof *expected; index++) {
        assert_int_equal(mv2_cursor_next(&cursor)->op, expected[index]);
    }
    free(plan);
}

static void slices_move_the_buffers_but_not_scratch(void **state)
{
    (void)state;
    const mv2_span_t sum = mv2_span(MV2_DST, 0, 16);
    mv2_builder_t builder = {0};
    mv2_repeat_slices(&builder, 3, 16);
    mv2_repeat_segments(&builder, 16, 8);
    mv2_reduce(&builder, mv2_segment(sum), mv2_segment(mv2_scratch(&builder, 16)),
               mv2_segment(mv2_span(MV2_SRC, 0, 16)));
    mv2_end_repeat(&builder);
    mv2_end_repeat(&builder);
    mv2_copy(&builder, sum, mv2_span(MV2_SRC, 0, 16));
    mv2_cursor_t cursor;
    mv2_plan_t *plan = start_reading(&builder, &cursor, 0);

    for (int turn = 0; turn < 6; turn++) {
        const mv2_step_t *step = mv2_cursor_next(&cursor);
        ASSERT_SPAN(step->target, MV2_DST, 8 * turn, 8);
        ASSERT_SPAN(step->source, MV2_SCRATCH, 8 * (turn % 2), 8);
        ASSERT_SPAN(step->right, MV2_SRC, 8 * turn, 8);
    }
    ASSERT_SPAN(mv2_cursor_next(&cursor)->target, MV2_DST, 0, 16);
    free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_go_along_and_slots_go_round),
        cmocka_unit_test(a_step_is_skipped_once_its_span_has_run_out),
        cmocka_unit_test(slices_move_the_buffers_but_not_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
