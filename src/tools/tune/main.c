/* mv2_tune: finds the fastest algorithms for the job's own layout, and writes them as rules. */
#include <stdlib.h>

#include "base/clock.h"
#include "tools/harness/rules.h"
#include "tools/tune/by_simulation.h"
#include "tools/tune/rule_file.h"
#include "tools/tune/sections.h"
#include "tools/tune/tuner.h"

static const char help[] =
    "Usage: mpirun -n RANKS mv2_tune -o FILE [OPTION...]\n"
    "Times mv2's algorithms, radices and segment sizes on this job's layout, and writes rules for\n"
    "UCC_TL_MV2_TUNING. prterun and 'srun --mpi=pmix' also start it.\n"
    "\n"
    "  -o FILE              the rules. Your own, and those for other layouts, are kept\n"
    "  --budget SECONDS     the longest that it runs (default: 60)\n"
    "  -t NAME,...|all      the collectives (default: all)\n"
    "  --sweep FIRST:LAST   sizes that double (default: 8:4M)\n"
    "  --tuning NAME|FILE   the rules to improve on: default, stampede or a file\n"
    "                       (default: $UCC_TL_MV2_TUNING, or else what is in FILE)\n"
    "  --platform NAME|FILE simulate a cluster instead, without mpirun; see 'mv2_sim --help'\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 16 mv2_tune --budget 60 -o site.tune\n"
    "  mpirun -n 64 --map-by ppr:16:node mv2_tune -t allreduce,bcast -o site.tune\n"
    "  UCC_TL_MV2_TUNING=$PWD/site.tune mpirun -n 16 ./app\n"
    "\n"
    "Exit status: 0 written; 1 failed; 2 wrong arguments, or a FILE that cannot be used.\n";

enum { OUTPUT, BUDGET, COLLECTIVES, SWEEP, TUNING, OPTION_COUNT };

static const mv2_syntax_t syntax[OPTION_COUNT] = {
    [OUTPUT] = {"-o", false},     [BUDGET] = {"--budget", false}, [COLLECTIVES] = {"-t", false},
    [SWEEP] = {"--sweep", false}, [TUNING] = {"--tuning", false},
};

enum { MAX_BUDGET = 86400 };

static bool read_goal(char **words, mv2_goal_t *goal, mv2_error_t *error)
{
    mv2_arguments_t given = {"it", syntax, .takes = (1U << OPTION_COUNT) - 1};
    uint64_t seconds = 60;

    *goal = (mv2_goal_t){.collectives = MV2_ALL_COLLECTIVES, .sizes = MV2_USUAL_SIZES};
    if (!mv2_sort_words(&given, words, error) ||
        !mv2_read_number(&given, BUDGET, 1, MAX_BUDGET, &seconds, error) ||
        !mv2_read_collectives(given.of[COLLECTIVES], &goal->collectives, error) ||
        !mv2_read_sizes(given.of[SWEEP], &goal->sizes, error)) {
        return false;
    }
    goal->budget = seconds * MV2_SECOND;
    goal->path = given.of[OUTPUT];
    goal->before.tuning = given.of[TUNING];
    return goal->path != NULL || mv2_fail(error, "name the file to write, as in -o site.tune");
}

static mv2_exit_t run(const mv2_job_t *job, char **words, mv2_error_t *error)
{
    mv2_goal_t goal;
    if (!read_goal(words, &goal, error)) {
        return MV2_EXIT_USAGE;
    }
    if (job->size < 2) {
        mv2_fail(error, "it needs two ranks or more; start it with mpirun or 'srun --mpi=pmix'");
        return MV2_EXIT_USAGE;
    }
    /* Only rank 0 need see the file. */
    char *text =
        mv2_job_share(job, job->rank == 0 ? mv2_rule_file_read(goal.path, error) : NULL, error);
    if (text == NULL) {
        return MV2_EXIT_USAGE;
    }
    goal.text = text;
    goal.before = mv2_rules_to_improve(goal.before.tuning, text);
    const mv2_exit_t status = mv2_tune(job, &goal, error);
    free(text);
    return status;
}

int main(int argc, char **argv)
{
    if (mv2_names_a_platform(argv + (argc > 0))) {
        return (int)mv2_tune_by_simulation(argv + 1);
    }
    mv2_rules_keep_choices();
    return mv2_job_run(&(mv2_tool_t){"mv2_tune", help, run}, argv + (argc > 0));
}
