#include <inttypes.h>

#include "base/numbers.h"
#include "prover/names.h"
#include "prover/proof.h"

static bool blame(mv2_proof_t *proof, mv2_rank_t rank, uint32_t lane, uint64_t step, const char *op)
{
    return mv2_failed(&proof->fault) &&
           mv2_fail(proof->error, "rank %u, lane %u, step %" PRIu64 " (%s): %s", rank, lane, step,
                    op, proof->fault.text);
}

bool mv2_blame_strand(mv2_proof_t *proof, const mv2_strand_t *strand)
{
    return blame(proof, strand->rank, strand->now.lane, strand->now.step,
                 mv2_op_name(strand->step->op, strand->step->one_sided));
}

bool mv2_blame_mail(mv2_proof_t *proof, const mv2_mail_t *post)
{
    const mv2_rank_t rank = mv2_mail_sends(post) ? post->sender : post->receiver;
    return blame(proof, rank, post->lane, post->step, mv2_op_name(post->op, post->one_sided));
}

static bool load(mv2_proof_t *proof, mv2_rank_t rank, mv2_region_t region, mv2_data_t *data)
{
    return mv2_contents_read(&proof->players[rank].contents, &region, data, &proof->fault);
}

static bool store(mv2_proof_t *proof, mv2_rank_t rank, mv2_region_t region, const mv2_data_t *data)
{
    return mv2_contents_write(&proof->players[rank].contents, &region, data);
}

/* Combines the data in hand with the rank's `own`. */
static bool reduce(mv2_proof_t *proof, mv2_rank_t rank, mv2_region_t target, mv2_region_t own,
                   bool own_first)
{
    if (!mv2_collectives[proof->meaning.collective].reduces) {
        return mv2_fail(&proof->fault, "this collective has no reduction");
    }
    return load(proof, rank, own, &proof->own) &&
           mv2_terms_reduce(&proof->meaning.terms, own_first ? &proof->own : &proof->moved,
                            own_first ? &proof->moved : &proof->own, &proof->reduced,
                            &proof->fault) &&
           store(proof, rank, target, &proof->reduced);
}

static bool run_local(mv2_proof_t *proof, mv2_rank_t rank, const mv2_step_t *step)
{
    const mv2_operands_t operands = mv2_operands_of(step);
    if (!load(proof, rank, operands.source, &proof->moved)) {
        return false;
    }
    return step->op == MV2_OP_REDUCE ? reduce(proof, rank, operands.target, operands.right, false)
                                     : store(proof, rank, operands.target, &proof->moved);
}

static mv2_region_t region_at(uint64_t address, uint64_t length)
{
    return (mv2_region_t){.first = {address, length}, .count = 1};
}

static bool receive(mv2_proof_t *proof, const mv2_mail_t *send, const mv2_mail_t *recv)
{
    if ((send->op == MV2_OP_PUBLISH) != (recv->op == MV2_OP_TAKE) ||
        send->one_sided != recv->one_sided || send->length != recv->length) {
        return mv2_fail(&proof->fault,
                        "unequal message: it is for %" PRIu64 " bytes, and meets a %s of %" PRIu64
                        " (rank %u, step %" PRIu64 ")",
                        recv->length, mv2_op_name(send->op, send->one_sided), send->length,
                        send->sender, send->step);
    }
    const mv2_region_t target = region_at(recv->target, recv->length);
    if (recv->op != MV2_OP_RECV_REDUCE) {
        return store(proof, recv->receiver, target, &proof->moved);
    }
    return reduce(proof, recv->receiver, target, region_at(recv->source, recv->length),
                  !recv->peer_first);
}

static void count_message(mv2_proof_t *proof, const mv2_message_t *message)
{
    const mv2_rank_t *node_of = proof->topology->node_of;
    mv2_cost_t *cost = &proof->cost;
    cost->rounds = mv2_max(cost->rounds, message->round);
    cost->messages++;
    cost->bytes += message->bytes;
    if (node_of[message->sender] != node_of[message->receiver]) {
        cost->network_messages++;
        cost->network_bytes += message->bytes;
    }
    if (proof->observer != NULL) {
        proof->observer->message(proof->observer->context, message);
    }
}

static mv2_strand_t *end_transfer(mv2_proof_t *proof, mv2_rank_t rank, uint32_t lane)
{
    mv2_strand_t *strand = &proof->players[rank].strands[lane];
    if (--strand->unfinished == 0) {
        mv2_proof_wake(proof, strand);
    }
    return strand;
}

static bool deliver(mv2_proof_t *proof, const mv2_mail_t *send, const mv2_mail_t *recv)
{
    if (!load(proof, send->sender, region_at(send->source, send->length), &proof->moved)) {
        return mv2_blame_mail(proof, send);
    }
    if (!receive(proof, send, recv)) {
        return mv2_blame_mail(proof, recv);
    }
    const mv2_news_t news = {send->news.round + 1, send->news.heard};
    count_message(proof, &(mv2_message_t){.round = news.round,
                                          .sender = send->sender,
                                          .receiver = send->receiver,
                                          .lane = send->lane,
                                          .bytes = send->length});
    /* The sender learns nothing: its send might just as well have ended before the receive. */
    end_transfer(proof, send->sender, send->lane);
    mv2_strand_t *receiver = end_transfer(proof, recv->receiver, recv->lane);
    return mv2_news_add(&proof->meaning.sets, &receiver->arrived, news);
}

/* The transport has one place for the credit and the flag of each peer and lane. */
static bool open_one_sided(mv2_proof_t *proof, mv2_strand_t *strand, mv2_rank_t peer)
{
    const uint32_t key = 2 * peer + (strand->step->op == MV2_OP_SEND);
    for (size_t index = 0; index < strand->one_sided.count; index++) {
        if (strand->one_sided.items[index] == key) {
            return mv2_fail(&proof->fault, "this lane has one open to rank %u already", peer);
        }
    }
    if (!MV2_RESERVE(&strand->one_sided, 1)) {
        return false;
    }
    strand->one_sided.items[strand->one_sided.count++] = key;
    return true;
}

static bool start_transfer(mv2_proof_t *proof, mv2_strand_t *strand, mv2_rank_t peer)
{
    if (peer >= proof->topology->size || peer == strand->rank) {
        return mv2_fail(&proof->fault, "rank %u is no peer", peer);
    }
    const mv2_step_t *step = strand->step;
    if (step->one_sided && !open_one_sided(proof, strand, peer)) {
        return false;
    }
    mv2_mail_t post = {.lane = (uint8_t)strand->now.lane,
                       .op = step->op,
                       .peer_first = step->peer_first,
                       .one_sided = step->one_sided,
                       .step = strand->now.step,
                       .target = mv2_range_of(step->target).start,
                       .source = mv2_range_of(step->source).start,
                       .length = mv2_step_length(step),
                       .news = strand->news};
    const bool sends = mv2_mail_sends(&post);
    post.sender = sends ? strand->rank : peer;
    post.receiver = sends ? peer : strand->rank;
    strand->unfinished++;

    mv2_mail_t other;
    if (!mv2_mailbox_match(&proof->mailbox, &post, &other)) {
        return mv2_mailbox_keep(&proof->mailbox, &post);
    }
    return sends ? deliver(proof, &post, &other) : deliver(proof, &other, &post);
}

static bool move_data(mv2_proof_t *proof, mv2_strand_t *strand)
{
    const mv2_step_t *step = strand->step;
    mv2_hazards_t *hazards = &proof->players[strand->rank].hazards;
    if (!mv2_hazards_admit(hazards, &strand->now, step, &proof->fault)) {
        return false;
    }
    if (!mv2_is_transfer(step->op)) {
        return run_local(proof, strand->rank, step);
    }
    if (step->op != MV2_OP_PUBLISH) {
        return start_transfer(proof, strand, step->peer);
    }
    bool started = true;
    for (mv2_rank_t index = 0; started && index < step->readers.size; index++) {
        started = index == step->readers.rank ||
                  start_transfer(proof, strand, mv2_member(&step->readers, index));
    }
    return started;
}

static bool mark(mv2_proof_t *proof, mv2_strand_t *strand)
{
    const mv2_player_t *player = &proof->players[strand->rank];
    if (!MV2_RESERVE(&strand->marks, 1)) {
        return false;
    }
    strand->marks.items[strand->marks.count++] = (mv2_milestone_t){strand->now.clock, strand->news};
    for (uint32_t lane = 0; lane < player->lane_count; lane++) {
        mv2_proof_wake(proof, &player->strands[lane]);
    }
    return true;
}

/* The number of the mark that a strand's await needs, or 0 if it needs none. */
static uint64_t awaited_mark(const mv2_strand_t *strand)
{
    const uint64_t number = strand->awaits[strand->step->edge.lane] + 1;
    return number - mv2_min(number, strand->step->edge.lag);
}

static bool pass_await(mv2_proof_t *proof, mv2_strand_t *strand)
{
    const uint32_t lane = strand->step->edge.lane;
    const uint64_t number = awaited_mark(strand);
    strand->awaits[lane]++;
    if (number == 0) {
        return true;
    }
    const mv2_milestone_t *milestone =
        &proof->players[strand->rank].strands[lane].marks.items[number - 1];
    mv2_clock_catch_up(&strand->now.clock, &milestone->clock);
    return mv2_news_add(&proof->meaning.sets, &strand->news, milestone->news);
}

static bool must_wait(const mv2_player_t *player, const mv2_strand_t *strand)
{
    const mv2_step_t *step = strand->step;
    if (step->op == MV2_OP_AWAIT) {
        return step->edge.lane >= player->lane_count ||
               player->strands[step->edge.lane].marks.count < awaited_mark(strand);
    }
    return mv2_is_wait(step->op) && strand->unfinished > 0;
}

static bool run_step(mv2_proof_t *proof, mv2_strand_t *strand)
{
    switch (strand->step->op) {
    case MV2_OP_MARK:
        return mark(proof, strand);
    case MV2_OP_AWAIT:
        return pass_await(proof, strand);
    case MV2_OP_WAIT:
    case MV2_OP_STOP:
        strand->one_sided.count = 0;
        mv2_hazards_waited(&proof->players[strand->rank].hazards, &strand->now);
        if (!mv2_news_add(&proof->meaning.sets, &strand->news, strand->arrived)) {
            return false;
        }
        strand->arrived = strand->news;
        return true;
    default:
        return move_data(proof, strand);
    }
}

bool mv2_proof_advance(mv2_proof_t *proof, mv2_strand_t *strand)
{
    while (strand->step != NULL && !must_wait(&proof->players[strand->rank], strand)) {
        if (!run_step(proof, strand)) {
            return mv2_blame_strand(proof, strand);
        }
        strand->step = strand->step->op == MV2_OP_STOP ? NULL : mv2_cursor_next(&strand->cursor);
        strand->now.step++;
    }
    return true;
}
