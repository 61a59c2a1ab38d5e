#include "tools/sim/replay.h"

#include "base/numbers.h"
#include "tools/harness/memory.h"
#include "tools/sim/agenda.h"
#include "tools/sim/flows.h"
#include "tools/sim/machine.h"
#include "tools/sim/post.h"

typedef struct lane {
    const mv2_cue_t *cue;         /* the next; NULL once it has stopped */
    uint32_t pending;             /* transfers */
    uint32_t round, landed_round; /* the latest that it has waited for, and that has come */
    uint64_t unreduced;           /* what comes over the network is combined at the next wait */
    MV2_ARRAY(uint32_t) marks;    /* the round of each */
    uint64_t awaits[MV2_MAX_LANES];
} lane_t;

typedef struct core {
    mv2_rank_t rank;
    bool busy;
    uint32_t lane_count, lane; /* the latter is where it works */
    lane_t *lanes;
    mv2_letters_t inbox;
    mv2_letters_t streamed; /* the first for each peer is under way */
} core_t;

typedef struct replay {
    const mv2_costs_t *costs;
    const mv2_rank_t *node_of;
    core_t *cores;
    mv2_memory_t *memories; /* by node */
    mv2_post_t post;
    mv2_agenda_t agenda;
    mv2_time_t now, horizon;
    uint64_t running_lanes;
    mv2_outcome_t outcome;
} replay_t;

static void work(replay_t *replay, core_t *core);

static bool is_in_node(const replay_t *replay, mv2_channel_t channel)
{
    return replay->node_of[channel.from] == replay->node_of[channel.to];
}

static bool sender_waits(const mv2_cue_t *send)
{
    return send->act == MV2_ACT_LEND || send->act == MV2_ACT_PUT || send->bytes >= MV2_LONG_MESSAGE;
}

static bool is_eager(const mv2_cue_t *send)
{
    return !sender_waits(send) && send->bytes < MV2_EAGER_LIMIT;
}

static mv2_time_t latency_of(const replay_t *replay, mv2_channel_t channel)
{
    return is_in_node(replay, channel)
               ? (mv2_time_t)replay->costs->shm_latency
               : mv2_signal_latency(replay->node_of[channel.from], replay->node_of[channel.to]);
}

static void occupy(replay_t *replay, core_t *core, mv2_labour_t labour, mv2_happening_fn *then,
                   void *subject)
{
    mv2_memory_t *memory = &replay->memories[replay->node_of[core->rank]];
    core->busy = true;
    mv2_agenda_add(&replay->agenda, mv2_labour_end(replay->costs, memory, replay->now, labour),
                   then, subject);
}

static void resume(void *context, void *subject)
{
    core_t *core = subject;
    core->busy = false;
    work(context, core);
}

/* A message's way, from its end back to its start. */

static void release_sender(replay_t *replay, const mv2_letter_t *letter)
{
    core_t *core = &replay->cores[letter->channel.from];
    core->lanes[letter->channel.lane].pending--;
    work(replay, core);
}

static void end_landing(void *context, void *subject)
{
    replay_t *replay = context;
    mv2_letter_t *letter = subject;
    core_t *core = &replay->cores[letter->channel.to];
    lane_t *lane = &core->lanes[letter->channel.lane];

    lane->pending--;
    lane->landed_round = (uint32_t)mv2_max(lane->landed_round, letter->round);
    if (is_in_node(replay, letter->channel) && sender_waits(letter->send)) {
        release_sender(replay, letter);
    }
    free(letter);
    resume(replay, core);
}

static void land(replay_t *replay, core_t *core, mv2_letter_t *letter)
{
    const bool in_node = is_in_node(replay, letter->channel);
    mv2_labour_t labour = mv2_labour_to_receive(replay->costs, in_node, letter->send->bytes);
    if (letter->receive->act == MV2_ACT_RECEIVE_REDUCE) {
        *(in_node ? &labour.reduced : &core->lanes[letter->channel.lane].unreduced) +=
            letter->send->bytes;
    }
    occupy(replay, core, labour, end_landing, letter);
}

static void deliver(void *context, void *subject)
{
    replay_t *replay = context;
    mv2_letter_t *letter = subject;
    core_t *core = &replay->cores[letter->channel.to];
    if (letter->receive == NULL) {
        letter->is_early = true;
        return;
    }
    mv2_letters_append(&core->inbox, letter);
    work(replay, core);
}

static void end_flush(void *context, void *subject)
{
    replay_t *replay = context;
    mv2_letter_t *letter = subject;
    release_sender(replay, letter);
    mv2_agenda_add(&replay->agenda, replay->now + latency_of(replay, letter->channel), deliver,
                   letter);
}

static bool is_streamed(const replay_t *replay, const mv2_letter_t *letter)
{
    return replay->costs->streams && !is_eager(letter->send);
}

static void launch(replay_t *replay, mv2_letter_t *letter)
{
    replay->outcome.network_messages++;
    replay->outcome.network_bytes += letter->send->bytes;
    mv2_flow_start(replay->node_of[letter->channel.from], replay->node_of[letter->channel.to],
                   letter->send->bytes + MV2_ENVELOPE_BYTES, letter);
}

static void end_flow(void *context, void *subject)
{
    replay_t *replay = context;
    mv2_letter_t *letter = subject;
    if (is_streamed(replay, letter)) {
        mv2_letters_t *streamed = &replay->cores[letter->channel.from].streamed;
        mv2_letters_remove(streamed, letter);
        mv2_letter_t *next = mv2_letters_find(streamed, letter->channel.to);
        if (next != NULL) {
            launch(replay, next);
        }
    }
    if (letter->send->act == MV2_ACT_PUT) {
        mv2_agenda_add(&replay->agenda, replay->now + latency_of(replay, letter->channel),
                       end_flush, letter);
        return;
    }
    if (sender_waits(letter->send)) {
        release_sender(replay, letter);
    }
    deliver(replay, letter);
}

static void start_flow(void *context, void *subject)
{
    replay_t *replay = context;
    mv2_letter_t *letter = subject;
    if (is_streamed(replay, letter)) {
        mv2_letters_t *streamed = &replay->cores[letter->channel.from].streamed;
        mv2_letters_append(streamed, letter);
        if (mv2_letters_find(streamed, letter->channel.to) != letter) {
            return;
        }
    }
    launch(replay, letter);
}

static void dispatch(replay_t *replay, mv2_letter_t *letter)
{
    if (is_in_node(replay, letter->channel)) {
        mv2_agenda_add(&replay->agenda, replay->now + latency_of(replay, letter->channel), deliver,
                       letter);
    } else if (letter->send->act == MV2_ACT_PUT) {
        const mv2_time_t granted = letter->received_at + latency_of(replay, letter->channel);
        mv2_agenda_add(&replay->agenda, mv2_max(granted, replay->now), start_flow, letter);
    } else {
        start_flow(replay, letter);
    }
}

static void post_transfer(replay_t *replay, core_t *core)
{
    lane_t *lane = &core->lanes[core->lane];
    const mv2_cue_t *cue = lane->cue++;
    const bool sends = mv2_act_sends(cue->act);
    const mv2_channel_t channel = {sends ? core->rank : cue->peer, sends ? cue->peer : core->rank,
                                   core->lane};
    mv2_letter_t *letter = mv2_post_match(&replay->post, channel, cue);

    lane->pending += !sends || sender_waits(cue);
    if (sends) {
        letter->round = lane->round + 1;
        replay->outcome.rounds = mv2_max(replay->outcome.rounds, letter->round);
    } else {
        letter->received_at = replay->now;
    }
    if (letter->is_early) {
        mv2_letters_append(&core->inbox, letter);
    } else if (letter->send != NULL && (is_eager(letter->send) ? sends : letter->receive != NULL)) {
        dispatch(replay, letter);
    }
}

static void post_and_resume(void *context, void *subject)
{
    post_transfer(context, subject);
    resume(context, subject);
}

/* A core's way through its lanes. Each of these is false if the lane is blocked. */

static bool pass_wait(replay_t *replay, core_t *core, lane_t *lane)
{
    if (lane->pending > 0) {
        return false;
    }
    if (lane->unreduced > 0) {
        occupy(replay, core, (mv2_labour_t){.reduced = lane->unreduced}, resume, core);
        lane->unreduced = 0;
        return true;
    }
    lane->round = (uint32_t)mv2_max(lane->round, lane->landed_round);
    if (lane->cue++->act == MV2_ACT_STOP) {
        lane->cue = NULL;
        replay->running_lanes--;
        replay->outcome.time = replay->now;
    }
    return true;
}

static bool pass_await(const core_t *core, lane_t *lane)
{
    const lane_t *other = &core->lanes[lane->cue->peer];
    const uint64_t lag = lane->cue->bytes;
    uint64_t *passed = &lane->awaits[lane->cue->peer];
    if (other->marks.count + lag <= *passed) {
        return false;
    }
    if (*passed >= lag) {
        lane->round = (uint32_t)mv2_max(lane->round, other->marks.items[*passed - lag]);
    }
    ++*passed;
    lane->cue++;
    return true;
}

static bool pass_cue(replay_t *replay, core_t *core, lane_t *lane)
{
    const mv2_cue_t *cue = lane->cue;
    switch (cue->act) {
    case MV2_ACT_WAIT:
    case MV2_ACT_STOP:
        return pass_wait(replay, core, lane);
    case MV2_ACT_AWAIT:
        return pass_await(core, lane);
    case MV2_ACT_MARK:
        mv2_needed(MV2_RESERVE(&lane->marks, 1) ? lane : NULL);
        lane->marks.items[lane->marks.count++] = lane->round;
        lane->cue++;
        return true;
    case MV2_ACT_COPY:
    case MV2_ACT_REDUCE:
        occupy(replay, core, mv2_cue_labour(lane->cue++, true, replay->costs), resume, core);
        return true;
    case MV2_ACT_RECEIVE:
    case MV2_ACT_RECEIVE_REDUCE:
        post_transfer(replay, core);
        return true;
    default: {
        const bool in_node = replay->node_of[cue->peer] == replay->node_of[core->rank];
        occupy(replay, core, mv2_cue_labour(cue, in_node, replay->costs), post_and_resume, core);
        return true;
    }
    }
}

static void work(replay_t *replay, core_t *core)
{
    for (uint32_t blocked = 0; !core->busy && blocked < core->lane_count;) {
        lane_t *lane = &core->lanes[core->lane];
        if (lane->cue != NULL && pass_cue(replay, core, lane)) {
            blocked = 0;
        } else {
            core->lane = core->lane + 1 < core->lane_count ? core->lane + 1 : 0;
            blocked++;
        }
    }
    if (!core->busy && core->inbox.first != NULL) {
        land(replay, core, mv2_letters_take(&core->inbox));
    }
}

static void note_arrival(void *context, void *message)
{
    replay_t *replay = context;
    mv2_agenda_add(&replay->agenda, mv2_machine_clock(), end_flow, message);
}

static mv2_time_t catch_up(void *context, mv2_time_t now)
{
    replay_t *replay = context;
    if (now > replay->horizon) {
        replay->outcome.ending = MV2_OVERTAKEN;
        return MV2_STOP_NOW;
    }
    replay->now = now;
    while (mv2_agenda_next(&replay->agenda) <= now) {
        const mv2_event_t event = mv2_agenda_take(&replay->agenda);
        event.happen(replay, event.subject);
    }
    return mv2_agenda_next(&replay->agenda);
}

static void seat(replay_t *replay, mv2_rank_t rank, const mv2_part_t *part)
{
    core_t *core = &replay->cores[rank];
    const mv2_cue_t *cue = part->cues.items;
    *core =
        (core_t){.rank = rank, .lane_count = part->lanes, .lanes = MV2_NEW(lane_t, part->lanes)};
    for (uint32_t lane = 0; lane < part->lanes; lane++) {
        core->lanes[lane].cue = cue;
        while (lane + 1 < part->lanes && cue++->act != MV2_ACT_STOP) {
        }
    }
    replay->running_lanes += part->lanes;
    mv2_agenda_add(&replay->agenda, 0, resume, core);
}

mv2_outcome_t mv2_replay(const mv2_script_t *script, const mv2_costs_t *costs, mv2_time_t horizon,
                         mv2_error_t *error)
{
    const mv2_topology_t *topology = script->topology;
    static replay_t replay;
    replay = (replay_t){.costs = costs,
                        .node_of = topology->node_of,
                        .cores = MV2_NEW(core_t, topology->size),
                        .memories = MV2_NEW(mv2_memory_t, topology->nodes),
                        .post = mv2_post_open(topology->size),
                        .horizon = horizon,
                        .outcome.ending = MV2_SIMULATED};
    for (mv2_rank_t rank = 0; rank < topology->size; rank++) {
        seat(&replay, rank, &script->parts[rank]);
    }
    mv2_flows_run(&(mv2_listener_t){note_arrival, catch_up, &replay});

    if (replay.outcome.ending == MV2_OVERTAKEN) {
        return (mv2_outcome_t){.ending = MV2_OVERTAKEN, .time = horizon};
    }
    if (replay.running_lanes > 0) {
        mv2_fail(error, "the plans are deadlocked");
        return (mv2_outcome_t){.ending = MV2_FAILED};
    }
    return replay.outcome;
}
