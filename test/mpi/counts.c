/* Which calls of a v form count as repeats. A remembered one holds its plan, so that no new counts
 * can be bound to it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "mpi/collectives.h"
#include "mpi/counts.h"

enum { RANKS = 2 };

static const int counts[RANKS] = {1, 2}, places[RANKS] = {0, 1};
static mv2_mpi_shape_t shape;
static int buffer[3];

static int reset(void **state)
{
    (void)state;
    for (size_t form = 0; form < MV2_MPI_V_FORM_COUNT; form++) {
        free(shape.last_arrays[form]);
    }
    shape = (mv2_mpi_shape_t){0};
    return 0;
}

static bool repeats(mv2_mpi_call_t call)
{
    shape.size = shape.neighbors[MV2_SRC] = shape.neighbors[MV2_DST] = RANKS;
    return mv2_mpi_counts_repeat(&call, &shape);
}

static void a_new_count_away_from_the_root_is_no_repeat(void **state)
{
    (void)state;
    for (int turn = 0; turn < 6; turn++) {
        const int count = 1 + turn / 2;
        assert_int_equal(
            repeats(mv2_mpi_gatherv(buffer, count, MPI_INT, NULL, NULL, NULL, MPI_INT, 1)),
            turn % 2);
        assert_int_equal(
            repeats(mv2_mpi_scatterv(NULL, NULL, NULL, MPI_INT, buffer, count, MPI_INT, 1)),
            turn % 2);
    }
}

static void an_ignored_count_may_change(void **state)
{
    (void)state;
    for (int turn = 0; turn < 3; turn++) {
        assert_int_equal(repeats(mv2_mpi_gatherv(MPI_IN_PLACE, turn, MPI_INT, buffer, counts,
                                                 places, MPI_INT, 0)),
                         turn > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_new_count_away_from_the_root_is_no_repeat, reset),
        cmocka_unit_test_setup(an_ignored_count_may_change, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
