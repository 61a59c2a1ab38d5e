/* From a choice to one rank's plan. */
#include "algos/stage.h"
#include "base/numbers.h"

/* Longer reductions run slice by slice, which bounds the scratch of every algorithm. */
#define REDUCTION_SLICE (4 * MV2_MIB)

static void build_whole(mv2_builder_t *plan, const mv2_choice_t *choice,
                        const mv2_topology_t *topology, mv2_rank_t rank, const mv2_call_t *call)
{
    const mv2_algorithm_t *algorithm = choice->algorithm;
    const mv2_group_t team = mv2_team_group(topology, rank);
    if (!choice->two_level) {
        const mv2_stage_t flat = {algorithm, topology, team, choice->radix, choice->segment};
        mv2_run_stage(plan, &flat, call);
        return;
    }
    const mv2_levels_t levels = {
        .topology = topology,
        .team = team,
        .node = {choice->intra, topology, mv2_node_group(topology, rank), choice->intra_radix, 0},
        .leaders = {algorithm, topology, mv2_leader_group(topology, rank), choice->radix,
                    choice->segment},
    };
    mv2_build_levels_t *build = algorithm->build_levels != NULL
                                    ? algorithm->build_levels
                                    : mv2_two_level_of(call->collective)->build;
    build(plan, &levels, call);
}

/* The same reduction on a part of its vector. */
static mv2_call_t slice_of(const mv2_call_t *call, uint64_t offset, uint64_t length)
{
    const mv2_span_t dst = mv2_dst(call);
    mv2_call_t slice = mv2_subcall(call, call->root, mv2_part(mv2_src(call), offset, length),
                                   dst.length > 0 ? mv2_part(dst, offset, length) : dst);
    slice.bytes = length;
    return slice;
}

void mv2_choice_build(mv2_builder_t *plan, const mv2_choice_t *choice,
                      const mv2_topology_t *topology, mv2_rank_t rank, const mv2_call_t *call)
{
    if (mv2_collectives[call->collective].sized && call->bytes == 0) {
        return;
    }
    const bool reduces_vector = call->collective == MV2_REDUCE || call->collective == MV2_ALLREDUCE;
    if (!reduces_vector || call->bytes <= REDUCTION_SLICE) {
        build_whole(plan, choice, topology, rank, call);
        return;
    }
    const uint64_t length = mv2_whole_units(REDUCTION_SLICE, call->element);
    const uint64_t left_over = call->bytes % length;
    const mv2_call_t slice = slice_of(call, 0, length);

    mv2_repeat_slices(plan, call->bytes / length, length);
    build_whole(plan, choice, topology, rank, &slice);
    mv2_end_repeat(plan);
    if (left_over > 0) {
        const mv2_call_t tail = slice_of(call, call->bytes - left_over, left_over);
        build_whole(plan, choice, topology, rank, &tail);
    }
}
