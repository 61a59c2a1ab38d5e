/* A test program: each scenario, on each number of ranks and each transport, is one job and one
 * cmocka test, with a name such as "callbacks/3/ucx". Jobs run under UCC_TLS=mv2, so a call that
 * moves data and succeeds was served by mv2.
 *
 *     PROGRAM [--full] [PATTERN]
 *
 * PATTERN picks tests by name, with * and ?. --full runs each wherever it can run. */
#ifndef MV2_TEST_UCC_SUITE_H
#define MV2_TEST_UCC_SUITE_H

#include "base/numbers.h"
#include "world.h"

/* The last two have several nodes: of two consecutive ranks each, and uneven and interleaved. */
typedef enum transport { SHM, NO_CMA, UCX, TCP, PAIRS, SCATTERED, TRANSPORT_COUNT } transport_t;

typedef struct scenario {
    const char *name;
    void (*on_world)(team_t *team); /* a rank's work, on a team of everyone */
    void (*on_its_own)(void);       /* or its work from before ucc_init */
    /* By transport, the numbers of ranks as digits: "23" means a job of 2 and a job of 3. */
    const char *ranks[TRANSPORT_COUNT];
    bool needs_these_ranks; /* otherwise --full adds all from 2 up, on all transports */
    bool only_in_full;
    world_options_t options;
    const char *settings; /* for job_set */
    /* With neither of these, the job must write nothing. */
    const char *messages[2];                  /* a pattern for each line that mv2 writes */
    const char *(*judge)(const char *output); /* says what is wrong with the output, or NULL */
} scenario_t;

#define ON_WORLD(function) .name = #function, .on_world = (function)
#define ON_ITS_OWN(function) .name = #function, .on_its_own = (function)

/* Returns the program's exit status, which is SKIPPED if any test was and none failed. */
int suite_run(int argc, char **argv, const scenario_t *scenarios, size_t count);

bool suite_is_full(void);

/* How many of the lines of `output` match an extended regular expression. */
unsigned lines_matching(const char *output, const char *pattern);

#endif
