#include "ucc_tl/fate.h"

#include "base/clock.h"
#include "select/words.h"
#include "transport/machine/process.h"
#include "ucc_tl/naming.h"

/* However many calls wait for a process, the kernel is asked about it no more often. */
#define PROBE_PERIOD (100 * MV2_MILLISECOND)

static bool has_ended(mv2_member_t *member)
{
    const uint64_t now = mv2_rough_nanoseconds();
    if (!member->ended && now >= member->probed_at + PROBE_PERIOD) {
        member->probed_at = now;
        member->ended = mv2_process_has_ended(member->identity.pid);
    }
    return member->ended;
}

mv2_fate_t mv2_fate_of(mv2_peer_t *peer)
{
    /* The board is read last, or a rank that finished in between would pass for dead. */
    const bool ended = peer->endpoint.same_node && has_ended(mv2_member_of(peer));
    if (peer->link == NULL) {
        return ended || peer->endpoint.loss != UCS_OK ? MV2_GONE : MV2_PRESENT;
    }
    if (mv2_board_has_finished(mv2_link_board(peer->link))) {
        return MV2_FINISHED;
    }
    return ended ? MV2_DEAD : MV2_PRESENT;
}

void mv2_fate_blame(const mv2_team_t *team, mv2_peer_t *peer)
{
    mv2_error_t *failure = &mv2_context_of(team)->engine.failure;
    const mv2_phrase_t name = mv2_name_peer(team, peer);
    const mv2_fate_t fate = mv2_fate_of(peer);

    if (fate == MV2_DEAD) {
        mv2_fail(failure, "%s has died", name.text);
    } else if (fate == MV2_FINISHED) {
        mv2_fail(failure, "%s has finished without making this call", name.text);
    } else {
        mv2_fail(failure, "%s is gone: %s", name.text,
                 peer->endpoint.loss != UCS_OK ? ucs_status_string(peer->endpoint.loss)
                                               : "its process has ended");
    }
}

static void listen_to_other_nodes(mv2_context_t *context)
{
    mv2_watch_t *watch = &context->watch;
    while (mv2_net_hear(&context->engine.net, &watch->incoming_word)) {
        if (watch->word_count < MV2_WORDS_KEPT) {
            watch->words[watch->word_count++] = watch->incoming_word;
        }
    }
}

/* A rank passes on the cause that it was given, so all name the same one. */
static void adopt(const mv2_team_t *team, mv2_peer_t *speaker, const mv2_failure_notice_t *word)
{
    mv2_context_t *context = mv2_context_of(team);
    if (!mv2_failed(&context->engine.failure)) {
        context->watch.own_word = *word;
        mv2_fail(&context->engine.failure, "%s has given up: %s", mv2_name_peer(team, speaker).text,
                 word->cause);
    }
}

void mv2_fate_share(const mv2_team_t *team)
{
    mv2_context_t *context = mv2_context_of(team);
    const mv2_watch_t *watch = &context->watch;
    const mv2_roster_t *roster = team->roster;
    const mv2_group_t node = mv2_node_group(roster->topology, roster->rank);

    for (mv2_rank_t place = 0; place < node.size; place++) {
        mv2_peer_t *peer = roster->peers[mv2_member(&node, place)];
        const mv2_failure_notice_t *word =
            peer->link != NULL ? mv2_board_failure(mv2_link_board(peer->link)) : NULL;
        if (word != NULL) {
            adopt(team, peer, word);
        }
    }
    listen_to_other_nodes(context);
    for (uint32_t index = 0; index < watch->word_count; index++) {
        for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
            if (roster->peers[rank]->nonce == watch->words[index].speaker) {
                adopt(team, roster->peers[rank], &watch->words[index]);
            }
        }
    }
}

/* Only those who find a fault first tell the whole team, not all who hear of it. */
static void speak(const mv2_team_t *team)
{
    mv2_context_t *context = mv2_context_of(team);
    mv2_failure_notice_t *word = &context->watch.own_word;
    const mv2_roster_t *roster = team->roster;
    const bool is_news = word->audience != roster->join.tag;

    if (word->cause[0] == '\0') {
        mv2_append(word->cause, sizeof word->cause, "%s", context->engine.failure.text);
    }
    word->speaker = context->engine.nonce;
    word->audience = roster->join.tag;
    mv2_board_fail(context->watch.board, word);
    for (mv2_rank_t rank = 0; is_news && rank < roster->size; rank++) {
        mv2_peer_t *peer = roster->peers[rank];
        if (rank != roster->rank && peer->link == NULL && mv2_fate_of(peer) == MV2_PRESENT) {
            mv2_net_tell(&context->engine.net, &peer->endpoint, word);
        }
    }
    mv2_net_finish_telling(&context->engine.net);
}

ucc_status_t mv2_fate_fail_call(const mv2_team_t *team, const char *collective)
{
    mv2_context_t *context = mv2_context_of(team);
    mv2_engine_t *engine = &context->engine;
    const bool is_first = !context->watch.has_spoken;

    context->watch.has_spoken = true;
    if (is_first && engine->net.culprit != NULL) {
        const mv2_error_t cause = engine->failure;
        mv2_peer_t *peer = ucs_container_of(engine->net.culprit, mv2_peer_t, endpoint);
        engine->failure.text[0] = '\0';
        mv2_fail(&engine->failure, "%s is out of reach: %s", mv2_name_peer(team, peer).text,
                 cause.text);
    }
    mv2_context_fail(context, UCC_ERR_NO_MESSAGE, collective, engine->failure.text);
    /* Speaking runs UCX, which later would fill the buffers that failed calls have given back. */
    if (is_first) {
        speak(team);
    }
    return UCC_ERR_NO_MESSAGE;
}

void mv2_fate_finish(mv2_context_t *context)
{
    mv2_board_finish(context->watch.board);
    if (context->engine.net.worker != NULL) {
        listen_to_other_nodes(context); /* UCX warns of messages that nobody took. */
    }
}
