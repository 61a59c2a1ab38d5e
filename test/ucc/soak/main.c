/* The soak: one random job after another, until the time is up. See docs/testing.md.
 * Usage: test_ucc_soak [--shaken] [--threaded] SECONDS [SEED]
 *   --shaken    fail unless the plug-in took part in the delays
 *   --threaded  short jobs, all with several threads, for ThreadSanitizer */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "rules.h"
#include "shaker.h"
#include "traffic.h"
#include "transport/shm/sizes.h"
#include "ucc/harness/nodes.h"
#include "ucc/harness/suite.h"

enum {
    MAX_THREADS = 3,
    /* Rounds times threads times the square of the ranks: jobs then take about equally long. */
    JOB_SIZE = 24000,
    HANG_SECONDS = 120,
};

typedef enum rules { RANDOM_RULES, DEFAULT_RULES, STAMPEDE_RULES } rules_t;

typedef struct shared {
    board_t boards[MAX_THREADS];
    _Atomic uint64_t stalls;
} shared_t;

typedef struct soak_job {
    uint64_t seed, first_number;
    unsigned ranks, threads, rounds, long_rarity, stall_rarity;
    char nodes[SOAK_RANKS + 1]; /* a letter for each rank's */
    const char *settings;
    rules_t rules;
    dice_t dice;
    shared_t *shared;
} soak_job_t;

typedef struct worker {
    pthread_t handle;
    const soak_job_t *job;
    traffic_t traffic;
} worker_t;

static soak_job_t draw_job(uint64_t seed, bool threaded, shared_t *shared)
{
    static const char *const settings[] = {
        "",
        "UCC_TL_MV2_STREAMING=off",
        "UCC_TL_MV2_STREAMING=off",
        "UCC_TL_MV2_STREAMING=on",
        "UCC_TL_MV2_CMA=n",
        "UCC_TL_MV2_PUTS=n",
        "UCC_TL_MV2_SHM=n",
        "UCC_TL_MV2_CHECK=y",
        "UCC_TL_MV2_REPRODUCIBLE=y",
    };
    dice_t dice = {mv2_hash(seed, 0)};
    soak_job_t job = {.seed = seed, .shared = shared};

    job.ranks = 2 + roll(&dice, one_in(&dice, 2) ? 3 : SOAK_RANKS - 1);
    job.threads = one_in(&dice, 3) || threaded ? 2 + roll(&dice, MAX_THREADS - 1) : 1;
    job.rounds = (threaded ? JOB_SIZE / 8 : JOB_SIZE) / job.ranks / job.ranks / job.threads;
    job.long_rarity = 64;
    if (one_in(&dice, 4)) { /* Fewer calls, among which long ones meet. */
        job.rounds /= 4;
        job.long_rarity = 4;
    }
    job.stall_rarity = 16U << roll(&dice, 6);
    /* A fresh ring must be filled once before a stamp comes to be 0. */
    job.first_number = UINT64_MAX - MV2_MAX_CELLS - roll(&dice, 64);
    job.settings = settings[roll(&dice, MV2_COUNT_OF(settings))];
    job.rules = one_in(&dice, 4) ? DEFAULT_RULES : one_in(&dice, 6) ? STAMPEDE_RULES : RANDOM_RULES;

    const unsigned nodes = one_in(&dice, 2) ? 1 : 2 + roll(&dice, mv2_min(job.ranks - 1, 3));
    const bool in_blocks = one_in(&dice, 2);
    for (unsigned rank = 0; rank < job.ranks; rank++) {
        job.nodes[rank] = (char)('a' + (in_blocks ? rank * nodes / job.ranks : roll(&dice, nodes)));
    }
    job.dice = new_dice(&dice);
    return job;
}

static void *work(void *argument)
{
    const worker_t *worker = argument;
    shaker_start(mv2_hash(~worker->traffic.dice.state, job_rank()), worker->job->stall_rarity);
    traffic_run(worker->traffic);
    worker->job->shared->stalls += shaker_stop();
    return NULL;
}

static void run_threads(const soak_job_t *job, ucc_context_h context)
{
    worker_t workers[MAX_THREADS];
    dice_t dice = job->dice;

    for (unsigned i = 0; i < job->threads; i++) {
        workers[i] = (worker_t){.job = job,
                                .traffic = {context, i, job->rounds, job->long_rarity,
                                            new_dice(&dice), &job->shared->boards[i]}};
        REQUIRE(pthread_create(&workers[i].handle, NULL, work, &workers[i]) == 0);
    }
    for (unsigned i = 0; i < job->threads; i++) {
        REQUIRE(pthread_join(workers[i].handle, NULL) == 0);
    }
}

static void run_rank(const void *argument)
{
    const soak_job_t *job = argument;
    FILE *rules = job->rules == RANDOM_RULES ? job_tuning_file() : NULL;

    job_set("UCC_TLS=mv2 UCX_NET_DEVICES=lo");
    job_set("UCC_TL_MV2_WATCHDOG=60s"); /* so that a hang comes with a report */
    job_set(job->settings);
    job_set(job->rules == STAMPEDE_RULES ? "UCC_TL_MV2_TUNING=stampede" : "");
    if (rules != NULL) {
        write_random_rules(rules, (dice_t){job->seed});
    }
    nodes_pretend(job->nodes);
    mv2_shaker.first_number = job->first_number;

    const world_t world = world_open(
        (world_options_t){.threads = job->threads > 1 ? UCC_THREAD_MULTIPLE : UCC_THREAD_SINGLE});
    run_threads(job, world.team.context);
    world_close(&world);
    REQUIRE(job_arena_bytes() == 0); /* The leak checker sees only the heap. */
    if (rules != NULL) {
        fclose(rules);
    }
}

/* A job that writes anything has failed, so this covers warnings and sanitizers' reports too. */
static bool job_passes(const soak_job_t *job)
{
    static const char *const rules[] = {"random", "default", "Stampede's"};

    oob_reset();
    const job_result_t result = job_run(job->ranks, HANG_SECONDS, run_rank, job);
    const bool passed = result.failure == NULL && result.output[0] == '\0';
    if (!passed) {
        printf("%ssoak: %s in the job of seed %" PRIu64 ": nodes %s, %u threads, %s rules %s\n",
               result.output, result.failure != NULL ? result.failure : "Unexpected output",
               job->seed, job->nodes, job->threads, rules[job->rules], job->settings);
    }
    free(result.output);
    return passed;
}

static int soak(double seconds, uint64_t seed, bool shaken, bool threaded)
{
    shared_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const double start = job_time();
    uint64_t jobs = 0, calls = 0, teams = 0, stalls = 0;
    bool passed = true;

    REQUIRE(shared != MAP_FAILED);
    printf("soak: seed %" PRIu64 "\n", seed);
    while (passed && (jobs == 0 || job_time() - start < seconds)) {
        const soak_job_t job = draw_job(seed + jobs++, threaded, shared);
        memset(shared, 0, sizeof *shared);
        passed = job_passes(&job);
        stalls += shared->stalls;
        for (unsigned i = 0; i < MAX_THREADS; i++) {
            calls += shared->boards[i].calls;
            teams += shared->boards[i].teams;
        }
    }
    if (passed && shaken && stalls == 0) {
        puts("soak: the plug-in was not built with -DMV2_SHAKE=ON");
        passed = false;
    }
    printf("soak: %s after %.0f s: %" PRIu64 " jobs, %" PRIu64 " teams, %" PRIu64 " calls, %" PRIu64
           " stalls inside mv2\n",
           passed ? "all right" : "FAILED", job_time() - start, jobs, teams, calls, stalls);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool take_flag(char ***words, const char *flag)
{
    const bool given = **words != NULL && strcmp(**words, flag) == 0;
    *words += given;
    return given;
}

static bool take_number(char ***words, uint64_t *number)
{
    const char *word = **words;
    const bool given = word != NULL && *word != '\0' && word[strspn(word, "0123456789")] == '\0';
    if (given) {
        *number = strtoull(*(*words)++, NULL, 10);
    }
    return given;
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    const bool shaken = take_flag(&words, "--shaken");
    const bool threaded = take_flag(&words, "--threaded");
    uint64_t seconds;
    uint64_t seed = (uint64_t)time(NULL) * 1000;

    const bool timed = take_number(&words, &seconds);
    take_number(&words, &seed);
    if (!timed || *words != NULL) {
        fputs("usage: test_ucc_soak [--shaken] [--threaded] SECONDS [SEED]\n", stderr);
        return 2;
    }
    return soak((double)seconds, seed, shaken, threaded);
}
