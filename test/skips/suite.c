/* One job that passes, one that is skipped, and one that fails. */
#include "ucc/harness/suite.h"

static void a_passes(void)
{
    REQUIRE(job_size() == 1);
}

static void b_skips(void)
{
    job_skip("a unicorn");
}

static void c_fails(void)
{
    FAIL("as it should");
}

int main(int argc, char **argv)
{
    static const scenario_t scenarios[] = {
        {ON_ITS_OWN(a_passes), .ranks = {"1"}},
        {ON_ITS_OWN(b_skips), .ranks = {"1"}},
        {ON_ITS_OWN(c_fails), .ranks = {"1"}},
    };
    return suite_run(argc, argv, scenarios, MV2_COUNT_OF(scenarios));
}
