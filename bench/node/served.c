/* Fails unless mv2 serves each cell on every rank: a call that fell back on Open MPI would be
 * timed as mv2's. It is a program of its own so that asking costs the timer nothing.
 * Usage: served [-u] ROW:BYTES..., where -u makes the buffers unaligned */
#include <stdlib.h>
#include <string.h>

#include "calls_served.h"
#include "workload.h"

enum { CALLS = 2 }; /* one that builds the plan, and one that finds it */

static void require_served(workload_t *work)
{
    workload_fill(work);
    workload_enter(work);
    const uint64_t before = calls_served_by_mv2(work->comm);
    workload_call(work);
    if (calls_served_by_mv2(work->comm) == before) {
        workload_abort(work->cell, "not served by mv2");
    }
    workload_leave(work);
    workload_check(work);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const bool unaligned = argc > 1 && strcmp(argv[1], "-u") == 0;
    for (int cell = unaligned ? 2 : 1; cell < argc; cell++) {
        workload_t work;
        workload_init(&work, argv[cell], unaligned);
        for (int call = 0; call < CALLS; call++) {
            require_served(&work);
        }
        workload_destroy(&work);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
