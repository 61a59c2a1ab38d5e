#include "ucc_tl/watchdog.h"

#include "base/numbers.h"
#include "engine/run_inspect.h"
#include "transport/ucx/descriptors.h"
#include "ucc_tl/fate.h"
#include "ucc_tl/naming.h"

#define LOOK_PERIOD (100 * MV2_MILLISECOND)

/* A shorter wait is not worth an endpoint, nor a question to the kernel. */
#define SUSPICION (500 * MV2_MILLISECOND)

/* What a peer sent before it left may still be in the network. */
#define LAST_MESSAGES MV2_SECOND

/* Lets other nodes report too, before the job ends. */
#define ABORT_DELAY MV2_SECOND

/* A century; anything longer is for ever. */
#define LONGEST_SECONDS 3e9

/* A root that waits for thousands does not connect to them all at once. */
enum { CONNECTS_PER_LOOK = 8 };

void mv2_watchdog_open(mv2_context_t *context, const mv2_context_config_t *config)
{
    const double seconds = config->watchdog;
    if (!(seconds >= 0)) {
        mv2_fail(&context->setup_error,
                 "UCC_TL_MV2_WATCHDOG is %g s; give a time such as 30s or 10m, or 0 for none",
                 seconds);
    } else if (seconds < LONGEST_SECONDS) {
        context->watch.limit = (uint64_t)(seconds * MV2_SECOND);
    }
    context->watch.board = &context->watch.private_board;
    context->watch.aborts = config->watchdog_abort;
}

static void note_awaited(void *argument, mv2_rank_t peer)
{
    mv2_notice_t *notice = argument;
    for (uint64_t index = 0; index < notice->awaited_count; index++) {
        if (notice->awaited[index] == peer) {
            return;
        }
    }
    if (notice->awaited_count < MV2_AWAITED_SHOWN) {
        notice->awaited[notice->awaited_count++] = peer;
    }
}

static mv2_notice_t notice_of(const mv2_vigil_t *vigil, const mv2_stall_t *stall, uint64_t now)
{
    const mv2_team_t *team = stall->team;
    const mv2_team_candidate_t *candidate = &team->joiner.candidate;
    const mv2_call_t call = mv2_team_call(team, stall->request);
    mv2_notice_t notice = {
        .team = {.members = team->roster->join.tag,
                 .key = team->joiner.joined ? team->joiner.key : candidate->announcement.key,
                 .name = candidate->id.agreed ? candidate->id.value : candidate->created_as},
        .number = stall->number,
        .outline = mv2_outline_of(&call),
        .renewed_at = now,
        .due = vigil->since + mv2_context_of(team)->watch.limit,
        .team_id = mv2_shown_id(team),
        .alarm = vigil->alarm,
    };
    mv2_run_visit_awaited(stall->run, note_awaited, &notice);
    return notice;
}

typedef struct search {
    const mv2_stall_t *stall;
    mv2_fate_t least; /* that counts */
    unsigned connects;
    mv2_peer_t *absentee;
} search_t;

/* If not, the failure would be blamed on the peer. */
static bool can_connect(void)
{
    mv2_error_t shortage = {0};
    return mv2_has_spare_descriptors(&shortage);
}

static void ask_after(void *argument, mv2_rank_t rank)
{
    search_t *search = argument;
    mv2_peer_t *peer = search->stall->team->roster->peers[rank];
    mv2_endpoint_t *endpoint = &peer->endpoint;

    /* A receive names no endpoint, so without one UCX would never miss its sender. */
    if (!endpoint->same_node && endpoint->handle == NULL && endpoint->loss == UCS_OK &&
        search->connects++ < CONNECTS_PER_LOOK && can_connect()) {
        mv2_net_watch(&mv2_context_of(search->stall->team)->engine.net, endpoint);
    }
    const mv2_fate_t fate = mv2_fate_of(peer);
    if (fate >= search->least) {
        search->absentee = peer;
        search->least = fate; /* A dead rank explains more than one that has left. */
    }
}

/* Fails the call only at a later look, when the peer's last messages have not moved it either. */
static void look_for_absentees(mv2_vigil_t *vigil, const mv2_stall_t *stall, uint64_t now)
{
    const mv2_team_t *team = stall->team;
    /* The key may be among the announcements that have come, and then its sender may leave. */
    const bool may_have_key = !team->joiner.joined && team->roster->join.unpaired != NULL;
    search_t search = {stall, stall->has_timeout || may_have_key ? MV2_DEAD : MV2_FINISHED, 0,
                       NULL};

    mv2_run_visit_awaited(stall->run, ask_after, &search);
    if (search.absentee != vigil->absentee) {
        vigil->absentee = search.absentee;
        vigil->missed_since = now;
    } else if (search.absentee != NULL &&
               (search.absentee->link != NULL || now >= vigil->missed_since + LAST_MESSAGES)) {
        mv2_fate_blame(team, search.absentee);
    }
}

typedef enum turn { SPEAK, WAIT, KEEP_SILENT } turn_t;

/* A node has one report for teams with the same members. Of the calls that fall due at about the
 * same time, the oldest has it, on its lowest rank. */
static turn_t turn_of(const mv2_vigil_t *vigil, const mv2_stall_t *stall, const mv2_notice_t *own)
{
    const mv2_watch_t *watch = &mv2_context_of(stall->team)->watch;
    const mv2_roster_t *roster = stall->team->roster;
    const mv2_group_t node = mv2_node_group(roster->topology, roster->rank);
    const uint64_t soon = own->renewed_at + mv2_min(watch->limit / 2, MV2_SECOND);
    turn_t turn = SPEAK;

    if (watch->settled_at > vigil->since) {
        return KEEP_SILENT;
    }
    for (mv2_rank_t place = 0; place < node.size; place++) {
        const mv2_link_t *link = roster->peers[mv2_member(&node, place)]->link;
        const mv2_board_t *board = link != NULL ? mv2_link_board(link) : NULL;
        board = place == node.rank ? watch->board : board;
        mv2_notice_t notices[MV2_NOTICES];
        const uint32_t count = board != NULL ? mv2_board_read(board, notices) : 0;

        for (const mv2_notice_t *other = notices; other < notices + count; other++) {
            if (other->team.members != own->team.members) {
                continue;
            }
            if (other->alarm == MV2_ALARM_REPORTED &&
                (other->due > vigil->since || mv2_same_call(other, own))) {
                return KEEP_SILENT;
            }
            const bool goes_first =
                other->number != own->number ? other->number < own->number : place < node.rank;
            turn = other->alarm == MV2_ALARM_SET && other->due < soon && goes_first ? WAIT : turn;
        }
    }
    return turn;
}

static void sound_alarm(mv2_vigil_t *vigil, const mv2_stall_t *stall, mv2_notice_t *notice)
{
    const uint64_t now = notice->renewed_at;
    const turn_t turn = turn_of(vigil, stall, notice);
    if (turn == WAIT) {
        return;
    }
    if (turn == SPEAK) {
        mv2_stall_report(stall, notice, now - vigil->since);
        mv2_context_of(stall->team)->watch.settled_at = now;
    }
    notice->alarm = vigil->alarm = turn == SPEAK ? MV2_ALARM_REPORTED : MV2_ALARM_SILENT;
    vigil->settled_at = now;
}

void mv2_watchdog_look(mv2_vigil_t *vigil, const mv2_stall_t *stall)
{
    mv2_context_t *context = mv2_context_of(stall->team);
    const mv2_watch_t *watch = &context->watch;
    const uint64_t now = mv2_rough_nanoseconds();
    const uint64_t position = mv2_run_position(stall->run);
    const bool is_first = vigil->next_look == 0;

    if (is_first || position != vigil->position) {
        *vigil = (mv2_vigil_t){.position = position,
                               .since = now,
                               .alarm = watch->limit != 0 ? MV2_ALARM_SET : MV2_ALARM_SILENT};
    }
    vigil->next_look = now + LOOK_PERIOD;
    if (is_first) {
        return;
    }
    if (now >= vigil->since + SUSPICION) {
        mv2_fate_share(stall->team);
        look_for_absentees(vigil, stall, now);
    }
    mv2_notice_t notice = notice_of(vigil, stall, now);
    if (vigil->alarm == MV2_ALARM_SET && now >= notice.due) {
        sound_alarm(vigil, stall, &notice);
    }
    mv2_board_post(watch->board, &notice);
    if (watch->aborts && vigil->settled_at != 0 && now >= vigil->settled_at + ABORT_DELAY) {
        mv2_fail(&context->engine.failure,
                 "it has not moved for %.1f s, and UCC_TL_MV2_WATCHDOG_ABORT is set",
                 (double)(now - vigil->since) / MV2_SECOND);
    }
}
