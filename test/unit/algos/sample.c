#include "sample.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numbers.h"

enum { ELEMENT = 8 };

typedef struct {
    const sample_t *sample;
    mv2_topology_t *topology;
    mv2_extent_t *extents;
} job_t;

static sample_t sample_of(mv2_collective_t collective, const mv2_algorithm_t *algorithm,
                          const mv2_algorithm_t *intra)
{
    return (sample_t){.collective = collective,
                      .in_place = (algorithm->needs & MV2_NEEDS_IN_PLACE) != 0,
                      .choice = {.algorithm = algorithm,
                                 .two_level = intra != NULL,
                                 .intra = intra,
                                 .radix = algorithm->radix,
                                 .intra_radix = intra != NULL ? intra->radix : 0,
                                 .segment = algorithm->segment}};
}

sample_t sample_named(mv2_collective_t collective, const char *algorithm, const char *intra)
{
    return sample_of(collective, mv2_algorithm_named(collective, algorithm),
                     intra != NULL ? mv2_algorithm_named(collective, intra) : NULL);
}

void sample_each_choice(void (*visit)(sample_t sample))
{
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        const size_t count = mv2_algorithm_count(collective);
        for (size_t outer = 0; outer < count; outer++) {
            const mv2_algorithm_t *algorithm = mv2_algorithm_at(collective, outer);
            if (algorithm->roles & MV2_ROLE_FLAT) {
                visit(sample_of(collective, algorithm, NULL));
            }
            for (size_t inner = 0; inner < count; inner++) {
                const mv2_algorithm_t *intra = mv2_algorithm_at(collective, inner);
                if ((algorithm->roles & MV2_ROLE_LEADERS) && (intra->roles & MV2_ROLE_INTRA)) {
                    visit(sample_of(collective, algorithm, intra));
                }
            }
        }
    }
}

static job_t job_start(const sample_t *sample)
{
    const job_t job = {sample, mv2_topology_placed(sample->ranks, sample->ppn, sample->placement),
                       calloc(sample->ranks, sizeof *job.extents)};
    if (job.topology == NULL || job.extents == NULL) {
        abort();
    }
    for (mv2_rank_t rank = 0; rank < sample->ranks; rank++) {
        job.extents[rank] = (mv2_extent_t){(int64_t)(rank * sample->block), sample->block};
    }
    return job;
}

static void job_end(const job_t *job)
{
    free(job->topology);
    free(job->extents);
}

static void make_request(void *context, mv2_rank_t rank, mv2_request_t *request)
{
    const job_t *job = context;
    const sample_t *sample = job->sample;
    const mv2_collective_t collective = sample->collective;
    const mv2_collective_traits_t *traits = &mv2_collectives[collective];
    const bool is_root = rank == sample->root;
    const bool src_varies = collective == MV2_REDUCE_SCATTERV ||
                            (collective == MV2_ALLTOALLV && !sample->in_place) ||
                            (collective == MV2_SCATTERV && is_root);
    const bool dst_varies = collective == MV2_ALLGATHERV || collective == MV2_ALLTOALLV ||
                            (collective == MV2_GATHERV && is_root);

    *request = (mv2_request_t){.collective = collective,
                               .root = sample->root,
                               .block = sample->block,
                               .element = traits->reduces ? ELEMENT : 1,
                               .in_place = sample->in_place,
                               .commutative = !sample->keeps_order,
                               .src_blocks = src_varies ? job->extents : NULL,
                               .dst_blocks = dst_varies ? job->extents : NULL};
}

static mv2_call_t call_of(job_t *job, mv2_rank_t rank)
{
    const mv2_group_t team = mv2_team_group(job->topology, rank);
    mv2_request_t request;
    make_request(job, rank, &request);
    return mv2_call_from(&request, &team);
}

static void build(void *context, mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call)
{
    const job_t *job = context;
    mv2_choice_build(plan, &job->sample->choice, job->topology, rank, call);
}

static void introduce(const sample_t *sample)
{
    const mv2_choice_t *choice = &sample->choice;
    print_error("%s %s, intra %s, %u ranks, %u a node, root %u, %" PRIu64 " bytes%s\n",
                mv2_collectives[sample->collective].name, choice->algorithm->name,
                choice->two_level ? choice->intra->name : "none", sample->ranks, sample->ppn,
                sample->root, sample->block, sample->in_place ? ", in place" : "");
}

bool sample_fits(const sample_t *sample)
{
    job_t job = job_start(sample);
    const mv2_call_t call = call_of(&job, 0);
    const bool fits = mv2_choice_fits(&sample->choice, job.topology, &call);
    job_end(&job);
    return fits;
}

mv2_cost_t sample_prove(const sample_t *sample)
{
    job_t job = job_start(sample);
    const mv2_claim_t claim = {job.topology, make_request, build, &job};
    mv2_cost_t cost;
    mv2_error_t error = {0};
    const bool holds = mv2_prove(&claim, &cost, &error);
    job_end(&job);
    if (!holds) {
        introduce(sample);
        fail_msg("%s", error.text);
    }
    return cost;
}

footprint_t sample_footprint(const sample_t *sample)
{
    const mv2_rank_t last = sample->ranks - 1;
    const mv2_rank_t ranks[] = {0, last / 3, last / 2, sample->ranks / 2, last, sample->root};
    job_t job = job_start(sample);
    mv2_builder_t builder = {0};
    footprint_t most = {0};
    const char *refusal = NULL;

    for (size_t index = 0; index < MV2_COUNT_OF(ranks); index++) {
        const mv2_call_t call = call_of(&job, ranks[index]);
        build(&job, &builder, ranks[index], &call);
        mv2_plan_t *plan = mv2_builder_finish(&builder, &refusal);
        if (plan != NULL) {
            most.steps = mv2_max(most.steps, plan->step_count);
            most.lanes = mv2_max(most.lanes, plan->lane_count);
            most.scratch_bytes = mv2_max(most.scratch_bytes, plan->scratch_bytes);
        }
        free(plan);
    }
    mv2_builder_release(&builder);
    job_end(&job);
    if (refusal != NULL) {
        introduce(sample);
        fail_msg("%s", refusal);
    }
    return most;
}

void sample_expect(const sample_t *sample, const char *what, uint64_t found, uint64_t least,
                   uint64_t most)
{
    if (found < least || found > most) {
        introduce(sample);
        fail_msg("%s: %" PRIu64 ", not %" PRIu64 " to %" PRIu64, what, found, least, most);
    }
}
