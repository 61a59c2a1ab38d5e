/* Counts beyond 2^31. A job needs about 13 GiB of memory. */
#include <unistd.h>

#include "harness/drive.h"
#include "harness/suite.h"

static void beyond_2_gib(team_t *team)
{
    FOR_EACH_COLLECTIVE (collective, UCC_COLL_TYPE_BCAST | UCC_COLL_TYPE_ALLREDUCE) {
        call_run(team,
                 (spec_t){collective, .count = 2048 * MV2_MIB + 5, .type = predefined(UCC_DT_UINT8),
                          .flags = UCC_COLL_ARGS_FLAG_IN_PLACE});
    }
}

int main(int argc, char **argv)
{
    static const scenario_t scenario = {ON_WORLD(beyond_2_gib), .ranks = {"2", "2", "2"},
                                        .needs_these_ranks = true};

    if ((uint64_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) < 15 * (1024 * MV2_MIB)) {
        puts("skipped: this test needs 16 GiB of memory");
        return SKIPPED;
    }
    return suite_run(argc, argv, &scenario, 1);
}
