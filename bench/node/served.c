/* Fails unless mv2 serves each cell on every rank: a call that fell back on Open MPI would be
 * timed as mv2's. It is a program of its own so that the witness costs the timer nothing.
 * Usage: served [-u] ROW:BYTES..., where -u makes the buffers unaligned */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpi/witness.h"
#include "workload.h"

enum { CALLS = 2 }; /* one that builds the plan, and one that finds it */

static void require_served(workload_t *work)
{
    workload_fill(work);
    workload_enter(work);
    witness_begin();
    workload_call(work);
    const char *server = witness_end();
    if (strcmp(server, SERVED_BY_MV2) != 0) {
        char why[192];
        snprintf(why, sizeof why, "served by %s, not by mv2", server);
        workload_abort(work->cell, why);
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
