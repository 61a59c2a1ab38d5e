#include "tools/sim/script.h"

#include <inttypes.h>

#include "base/hash.h"
#include "plan/cursor.h"
#include "tools/harness/memory.h"

/* 4 GiB of them. */
#define MAX_CUES ((uint64_t)1 << 28)

/* A publish becomes a cue for each reader, so one plan is held to less before it is unrolled. */
#define MAX_PLAN_STEPS ((uint64_t)1 << 25)

static void add(mv2_part_t *part, mv2_act_t act, uint32_t peer, uint64_t bytes)
{
    mv2_needed(MV2_RESERVE(&part->cues, 1) ? part : NULL);
    part->cues.items[part->cues.count++] = (mv2_cue_t){bytes, peer, act};
}

static void add_publish(mv2_part_t *part, const mv2_plan_t *plan, const mv2_step_t *step,
                        const mv2_topology_t *topology)
{
    const mv2_group_t *readers = &step->readers;
    const uint32_t node = topology->node_of[mv2_member(readers, readers->rank)];
    const uint64_t bytes = step->source.length;
    const bool lends = plan->shares_scratch && step->source.buffer == MV2_SCRATCH;
    const mv2_act_t near = lends || bytes >= MV2_LONG_MESSAGE ? MV2_ACT_LEND : MV2_ACT_SHARE;
    bool is_shared = near == MV2_ACT_LEND;

    for (mv2_rank_t index = 0; index < readers->size; index++) {
        const mv2_rank_t reader = mv2_member(readers, index);
        if (topology->node_of[reader] != node) {
            add(part, MV2_ACT_SEND, reader, bytes);
        } else if (index != readers->rank) {
            add(part, is_shared ? near : MV2_ACT_SEND, reader, bytes);
            is_shared = true;
        }
    }
}

static void add_step(mv2_part_t *part, const mv2_step_t *step)
{
    switch (step->op) {
    case MV2_OP_SEND:
        add(part, step->one_sided ? MV2_ACT_PUT : MV2_ACT_SEND, step->peer, step->source.length);
        break;
    case MV2_OP_RECV:
    case MV2_OP_TAKE:
        add(part, step->one_sided ? MV2_ACT_GRANT : MV2_ACT_RECEIVE, step->peer,
            step->target.length);
        break;
    case MV2_OP_RECV_REDUCE:
        add(part, MV2_ACT_RECEIVE_REDUCE, step->peer, step->target.length);
        break;
    case MV2_OP_COPY:
        add(part, MV2_ACT_COPY, 0, step->target.length);
        break;
    case MV2_OP_COPY_STRIDED:
        add(part, MV2_ACT_COPY, 0, step->target.length * step->strided.count);
        break;
    case MV2_OP_REDUCE:
        add(part, MV2_ACT_REDUCE, 0, step->target.length);
        break;
    case MV2_OP_MARK:
        add(part, MV2_ACT_MARK, 0, 0);
        break;
    case MV2_OP_AWAIT:
        add(part, MV2_ACT_AWAIT, step->edge.lane, step->edge.lag);
        break;
    default:
        add(part, step->op == MV2_OP_STOP ? MV2_ACT_STOP : MV2_ACT_WAIT, 0, 0);
    }
}

static bool too_long(const char *subject, uint64_t limit, mv2_error_t *error)
{
    return mv2_fail(error, "%s more than %" PRIu64 " steps; try a smaller call", subject, limit);
}

bool mv2_part_write(mv2_part_t *part, mv2_trial_t *trial, mv2_rank_t rank, mv2_error_t *error)
{
    *part = (mv2_part_t){0};
    mv2_plan_t *plan = mv2_trial_plan(trial, rank, error);
    const bool fits = plan != NULL && (mv2_plan_length(plan) <= MAX_PLAN_STEPS ||
                                       too_long("a rank's plan has", MAX_PLAN_STEPS, error));

    for (; fits && part->lanes < plan->lane_count; part->lanes++) {
        mv2_cursor_t cursor;
        const mv2_step_t *step;
        mv2_cursor_start(&cursor, plan, part->lanes);
        do {
            step = mv2_cursor_next(&cursor);
            if (step->op == MV2_OP_PUBLISH) {
                add_publish(part, plan, step, trial->topology);
            } else {
                add_step(part, step);
            }
        } while (step->op != MV2_OP_STOP);
    }
    free(plan);
    return fits;
}

void mv2_part_release(mv2_part_t *part)
{
    free(part->cues.items);
}

static uint64_t digest_of(uint64_t digest, const mv2_part_t *part)
{
    for (size_t index = 0; index < part->cues.count; index++) {
        const mv2_cue_t *cue = &part->cues.items[index];
        digest = mv2_hash(mv2_hash(digest, cue->bytes), (uint64_t)cue->peer << 8 | cue->act);
    }
    return digest;
}

bool mv2_script_write(mv2_script_t *script, mv2_trial_t *trial, mv2_error_t *error)
{
    const mv2_topology_t *topology = trial->topology;
    uint64_t cues = 0;

    *script = (mv2_script_t){topology, MV2_NEW(mv2_part_t, topology->size), 0};
    /* The last rank leads nothing, so a script of parts like its own would be a short one. */
    for (mv2_rank_t rank = topology->size; rank-- > 0;) {
        mv2_part_t *part = &script->parts[rank];
        if (!mv2_part_write(part, trial, rank, error)) {
            return false;
        }
        cues += part->cues.count;
        if (cues > MAX_CUES ||
            (rank + 1 == topology->size && topology->max_ppn > 1 && cues * rank > MAX_CUES)) {
            return too_long("the plans have", MAX_CUES, error);
        }
        script->digest = digest_of(mv2_hash(script->digest, topology->node_of[rank]), part);
    }
    return true;
}

void mv2_script_release(mv2_script_t *script)
{
    for (mv2_rank_t rank = 0; rank < script->topology->size; rank++) {
        mv2_part_release(&script->parts[rank]);
    }
    free(script->parts);
}

mv2_labour_t mv2_cue_labour(const mv2_cue_t *cue, bool in_node, const mv2_costs_t *costs)
{
    switch (cue->act) {
    case MV2_ACT_SEND:
        return mv2_labour_to_send(costs, in_node, cue->bytes);
    case MV2_ACT_SHARE:
    case MV2_ACT_LEND:
    case MV2_ACT_GRANT:
        return mv2_labour_to_send(costs, in_node, 0);
    case MV2_ACT_PUT: /* It takes the grant in, puts, and sends a flag. */
        return (mv2_labour_t){.overhead = 3 * costs->network_overhead};
    case MV2_ACT_COPY:
        return (mv2_labour_t){.copied = cue->bytes};
    case MV2_ACT_REDUCE:
        return (mv2_labour_t){.reduced = cue->bytes};
    default:
        return (mv2_labour_t){0};
    }
}

double mv2_part_least_time(const mv2_part_t *part, const mv2_topology_t *topology, mv2_rank_t rank,
                           const mv2_costs_t *costs)
{
    double time = 0;
    for (size_t index = 0; index < part->cues.count; index++) {
        const mv2_cue_t *cue = &part->cues.items[index];
        const bool transfers = mv2_act_transfers(cue->act);
        const bool in_node = transfers && topology->node_of[cue->peer] == topology->node_of[rank];
        time += mv2_labour_alone(costs, mv2_cue_labour(cue, in_node, costs));
        if (transfers && !mv2_act_sends(cue->act)) {
            mv2_labour_t landing = mv2_labour_to_receive(costs, in_node, cue->bytes);
            landing.reduced = cue->act == MV2_ACT_RECEIVE_REDUCE ? cue->bytes : 0;
            time += mv2_labour_alone(costs, landing);
        }
    }
    return time;
}
