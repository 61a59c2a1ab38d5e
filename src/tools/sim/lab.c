#include "tools/sim/lab.h"

#include <inttypes.h>

#include "base/hash.h"
#include "tools/sim/cache.h"
#include "tools/sim/child.h"
#include "tools/sim/replay.h"
#include "tools/sim/rival.h"

/* Either a script or a rival. */
typedef struct experiment {
    const mv2_lab_t *lab;
    const mv2_script_t *script;
    const mv2_rival_t *rival;
    uint64_t digest;
    mv2_time_t horizon;
} experiment_t;

static void inspect(const void *context, void *result, mv2_error_t *error)
{
    const mv2_platform_t *platform = context;
    mv2_machine_load(platform->path, false, result, error);
}

bool mv2_lab_open(mv2_lab_t *lab, const mv2_arguments_t *given, uint64_t usual_limit,
                  mv2_error_t *error)
{
    enum { MAX_LIMIT = 86400, LOADING_LIMIT = 60 };
    mv2_error_t fault = {0};

    *lab = (mv2_lab_t){.cache = given->of[MV2_LAB_CACHE], .limit = usual_limit};
    if (!mv2_read_number(given, MV2_LAB_LIMIT, 1, MAX_LIMIT, &lab->limit, error) ||
        !mv2_platform_find(&lab->platform, given->of[MV2_LAB_PLATFORM], error) ||
        (lab->cache != NULL && !mv2_cache_open(lab->cache, error))) {
        return false;
    }
    mv2_child_run(
        &(mv2_chore_t){inspect, &lab->platform, &lab->machine, sizeof lab->machine, LOADING_LIMIT},
        &fault);
    return !mv2_failed(&fault) || mv2_fail(error, "%s: %s", lab->platform.name, fault.text);
}

bool mv2_lab_preload(mv2_lab_t *lab, mv2_error_t *error)
{
    return lab->is_loaded = mv2_machine_load(lab->platform.path, false, &lab->machine, error);
}

bool mv2_lab_holds(const mv2_lab_t *lab, const mv2_topology_t *topology, mv2_error_t *error)
{
    const mv2_machine_t *machine = &lab->machine;
    return (topology->nodes <= machine->nodes && topology->max_ppn <= machine->cores) ||
           mv2_fail(error, "%s has %u node%s of %u core%s, and the team needs %u of %u",
                    lab->platform.name, machine->nodes, mv2_plural(machine->nodes), machine->cores,
                    mv2_plural(machine->cores), topology->nodes, topology->max_ppn);
}

static void simulate(const void *context, void *result, mv2_error_t *error)
{
    const experiment_t *experiment = context;
    const bool for_mpi = experiment->rival != NULL;
    mv2_outcome_t *outcome = result;
    const mv2_lab_t *lab = experiment->lab;
    mv2_machine_t machine = lab->machine;

    if (lab->is_loaded || mv2_machine_load(lab->platform.path, for_mpi, &machine, error)) {
        *outcome = for_mpi
                       ? mv2_rival_run(experiment->rival, &machine.costs, error)
                       : mv2_replay(experiment->script, &machine.costs, experiment->horizon, error);
    }
}

/* What was too costly is cached too, with the limit as its time. */
static bool still_holds(const mv2_outcome_t *cached, const experiment_t *experiment,
                        mv2_error_t *error)
{
    if (cached->ending == MV2_TOO_COSTLY && cached->time >= experiment->lab->limit) {
        mv2_fail(error, "the cache says that the simulation exceeds %" PRIu64 " s or %d GiB",
                 cached->time, MV2_MAX_CHILD_GIB);
        return true;
    }
    return cached->ending == MV2_SIMULATED ||
           (cached->ending == MV2_OVERTAKEN && cached->time >= experiment->horizon);
}

static mv2_outcome_t conduct(const experiment_t *experiment, mv2_error_t *error)
{
    const mv2_lab_t *lab = experiment->lab;
    const uint64_t key =
        mv2_hash(mv2_hash(MV2_MODEL_VERSION, lab->platform.digest), experiment->digest);
    mv2_outcome_t outcome;

    if (mv2_cache_read(lab->cache, key, &outcome) && still_holds(&outcome, experiment, error)) {
        return outcome;
    }
    outcome = (mv2_outcome_t){.ending = MV2_FAILED};
    const mv2_chore_t chore = {simulate, experiment, &outcome, sizeof outcome, lab->limit};
    if (mv2_child_run(&chore, error) == MV2_EXHAUSTED) {
        outcome = (mv2_outcome_t){.ending = MV2_TOO_COSTLY, .time = lab->limit};
    }
    if (outcome.ending >= MV2_TOO_COSTLY) {
        mv2_cache_write(lab->cache, key, &outcome);
    }
    return outcome;
}

/* By the work of the first and the last rank's cores, which is quick to add up. */
static bool is_hopeless(const mv2_lab_t *lab, mv2_trial_t *trial, mv2_time_t horizon)
{
    const mv2_rank_t ends[] = {trial->topology->size - 1, 0};
    bool hopeless = false;
    for (size_t index = 0; index < 2 && !hopeless; index++) {
        mv2_error_t left_to_the_script = {0};
        mv2_part_t part;
        hopeless = mv2_part_write(&part, trial, ends[index], &left_to_the_script) &&
                   mv2_part_least_time(&part, trial->topology, ends[index], &lab->machine.costs) >
                       (double)horizon;
        mv2_part_release(&part);
    }
    return hopeless;
}

mv2_outcome_t mv2_lab_replay(const mv2_lab_t *lab, mv2_trial_t *trial, mv2_time_t horizon,
                             mv2_error_t *error)
{
    const mv2_outcome_t overtaken = {.ending = MV2_OVERTAKEN, .time = horizon};
    mv2_outcome_t outcome = {.ending = MV2_TOO_COSTLY};
    mv2_script_t script;

    if (horizon != MV2_NEVER && is_hopeless(lab, trial, horizon)) {
        return overtaken;
    }
    if (mv2_script_write(&script, trial, error)) {
        outcome = conduct(&(experiment_t){lab, &script, NULL, script.digest, horizon}, error);
    }
    mv2_script_release(&script);
    /* The cache may know more than was asked, which must make no difference. */
    return outcome.ending == MV2_SIMULATED && outcome.time > horizon ? overtaken : outcome;
}

mv2_outcome_t mv2_lab_run_rival(const mv2_lab_t *lab, const mv2_trial_t *trial, const char *name,
                                mv2_error_t *error)
{
    const mv2_collective_t collective =
        trial->collective == MV2_REDUCE_SCATTERV ? MV2_REDUCE_SCATTER : trial->collective;
    const mv2_rival_t rival = {
        name,          mv2_collectives[collective].name, trial->topology->size,
        trial->root,   trial->topology->node_of,         trial->bytes,
        trial->element};
    uint64_t digest = mv2_hash_text(mv2_hash_text(0, name), rival.collective);
    digest = mv2_hash(mv2_hash(mv2_hash(digest, rival.root), rival.bytes), rival.element);
    for (mv2_rank_t rank = 0; rank < rival.ranks; rank++) {
        digest = mv2_hash(digest, rival.node_of[rank]);
    }
    mv2_outcome_t outcome = conduct(&(experiment_t){lab, NULL, &rival, digest, MV2_NEVER}, error);
    /* SimGrid's MPI drops the error of a selector that has no algorithm for the call. */
    if (outcome.ending == MV2_SIMULATED && outcome.time == 0 && rival.ranks > 1 &&
        rival.bytes > 0) {
        mv2_fail(error, "SimGrid gave up: %s runs nothing for this call", name);
        outcome.ending = MV2_FAILED;
    }
    return outcome;
}
