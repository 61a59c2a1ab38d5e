#include "engine/run.h"

#include <string.h>

#include "base/numbers.h"
#include "transport/put.h"

/* A local step pauses this often to poll, so that peers do not wait for it. */
#define LOCAL_PIECE (16 * MV2_KIB)

/* Sets a grant apart from the data that goes the same way in its lane. */
#define GRANT_BIT (UINT64_C(1) << 59)

static inline char *address(const mv2_run_t *run, mv2_span_t span)
{
    /* MPI_BOTTOM makes a null buffer legal, to which C may not add. */
    return (char *)((uintptr_t)run->buffers[span.buffer] + (uintptr_t)span.offset);
}

static inline uint64_t lane_tag(const mv2_run_t *run, const mv2_lane_t *lane)
{
    return run->tag + (uint64_t)(lane - run->lanes);
}

static inline mv2_flight_t *take_off(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step,
                                     const mv2_peer_t *peer, mv2_span_t span)
{
    mv2_engine_t *engine = run->engine;
    mv2_flight_t *flight = engine->spare_flights;
    lane->pending++;
    if (flight != NULL) {
        engine->spare_flights = flight->next;
    } else if ((flight = mv2_engine_new_flight(engine)) == NULL) {
        return NULL;
    }
    flight->next = lane->flights;
    lane->flights = flight;
    flight->link = peer->link;
    flight->late_target = NULL;
    flight->transfer.tag = lane_tag(run, lane);
    flight->transfer.data = address(run, span);
    flight->transfer.length = span.length;
    flight->transfer.pending = &lane->pending;
    flight->transfer.combine = NULL;
    flight->transfer.busy = step->busy;
    flight->transfer.guarded = run->guarded;
    return flight;
}

/* Over UCX, a tag is mixed with its sender's nonce. */
static void send_over_net(mv2_engine_t *engine, const mv2_step_t *step, mv2_peer_t *peer,
                          mv2_transfer_t *send)
{
    const uint64_t tag = send->tag;
    send->tag ^= engine->nonce;
    if (step->one_sided) {
        mv2_net_put(&engine->net, &peer->endpoint, send, tag ^ GRANT_BIT ^ peer->nonce);
    } else {
        mv2_net_send(&engine->net, &peer->endpoint, send);
    }
}

static void receive_over_net(mv2_engine_t *engine, const mv2_step_t *step, mv2_peer_t *peer,
                             mv2_transfer_t *receive)
{
    const uint64_t tag = receive->tag;
    receive->tag ^= peer->nonce;
    if (step->one_sided) {
        mv2_net_grant(&engine->net, &peer->endpoint, receive, tag ^ GRANT_BIT ^ engine->nonce);
    } else {
        mv2_net_receive(&engine->net, receive);
    }
}

static inline void start_send(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step,
                              mv2_rank_t rank)
{
    mv2_peer_t *peer = run->peers[rank];
    if (peer->link != NULL && mv2_link_try_send(peer->link, lane_tag(run, lane),
                                                address(run, step->source), step->source.length)) {
        return;
    }
    mv2_flight_t *flight = take_off(run, lane, step, peer, step->source);
    if (flight != NULL && peer->link != NULL) {
        mv2_link_send(peer->link, &flight->transfer);
    } else if (flight != NULL) {
        send_over_net(run->engine, step, peer, &flight->transfer);
    }
}

static void start_publish(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step)
{
    mv2_shm_t *shm = run->engine->shm;
    if (shm != NULL) {
        mv2_shm_begin_publish(shm, address(run, step->source), step->source.length);
    }
    for (mv2_rank_t reader = 0; reader < step->readers.size; reader++) {
        if (reader != step->readers.rank) {
            start_send(run, lane, step, mv2_member(&step->readers, reader));
        }
    }
    if (shm != NULL) {
        mv2_shm_end_publish(shm);
    }
}

/* Makes a receive reduce: as its pieces arrive if that can be done, or else when it is whole. */
static inline bool prepare_reduction(mv2_run_t *run, const mv2_step_t *step, mv2_flight_t *flight)
{
    mv2_transfer_t *receive = &flight->transfer;
    receive->own = address(run, step->source);
    receive->peer_first = step->peer_first;
    if (flight->link != NULL && run->reduction.combine != NULL) {
        receive->combine = run->reduction.combine;
        return true;
    }
    char *landing = receive->data != receive->own && !run->guarded
                        ? receive->data
                        : mv2_scratch_take(&run->engine->scratch, receive->length);
    if (landing == NULL) {
        return mv2_fail(&run->engine->failure, "out of memory for a message to be reduced");
    }
    flight->late_target = receive->data;
    receive->data = landing;
    return true;
}

static inline void start_receive(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step)
{
    mv2_peer_t *peer = run->peers[step->peer];
    mv2_flight_t *flight = take_off(run, lane, step, peer, step->target);
    if (flight == NULL ||
        (step->op == MV2_OP_RECV_REDUCE && !prepare_reduction(run, step, flight))) {
        return;
    }
    if (peer->link != NULL) {
        mv2_link_receive(peer->link, &flight->transfer);
    } else {
        receive_over_net(run->engine, step, peer, &flight->transfer);
    }
}

static void reduce_late(mv2_run_t *run, const mv2_flight_t *flight)
{
    const mv2_transfer_t *receive = &flight->transfer;
    const char *left = receive->peer_first ? receive->data : receive->own;
    const char *right = receive->peer_first ? receive->own : receive->data;
    mv2_reduce_bytes(run->engine, &run->reduction, flight->late_target, left, right,
                     receive->length);
    if (receive->data != flight->late_target) {
        mv2_scratch_give(&run->engine->scratch, receive->data);
    }
}

static inline void land_flights(mv2_run_t *run, mv2_lane_t *lane)
{
    for (mv2_flight_t *flight = lane->flights; flight != NULL; flight = lane->flights) {
        if (flight->late_target != NULL) {
            reduce_late(run, flight);
        }
        lane->flights = flight->next;
        flight->next = run->engine->spare_flights;
        run->engine->spare_flights = flight;
    }
}

static inline void copy(mv2_run_t *run, const mv2_lane_t *lane, const mv2_step_t *step)
{
    char *target = address(run, step->target);
    const char *source = address(run, step->source);
    uint64_t left = step->target.length;
    run->engine->copied_bytes += left;
    for (; left > LOCAL_PIECE && lane->pending > 0; left -= LOCAL_PIECE) {
        memcpy(target, source, LOCAL_PIECE);
        target += LOCAL_PIECE;
        source += LOCAL_PIECE;
        mv2_engine_poll(run->engine);
    }
    memcpy(target, source, left);
}

static void copy_strided(const mv2_run_t *run, const mv2_step_t *step)
{
    char *target = address(run, step->target);
    const char *source = address(run, step->source);
    run->engine->copied_bytes += step->strided.count * step->target.length;
    for (int64_t piece = 0; piece < (int64_t)step->strided.count; piece++) {
        memcpy(target + piece * step->strided.target_stride,
               source + piece * step->strided.source_stride, step->target.length);
    }
}

static bool pass_edge(const mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step)
{
    uint64_t *awaits = &lane->awaits[step->edge.lane];
    const bool open = run->lanes[step->edge.lane].marks + step->edge.lag > *awaits;
    *awaits += open;
    return open;
}

/* False if the lane cannot pass the step yet. */
static inline bool take_step(mv2_run_t *run, mv2_lane_t *lane, const mv2_step_t *step)
{
    switch (step->op) {
    case MV2_OP_SEND:
        start_send(run, lane, step, step->peer);
        return true;
    case MV2_OP_PUBLISH:
        start_publish(run, lane, step);
        return true;
    case MV2_OP_RECV:
    case MV2_OP_RECV_REDUCE:
    case MV2_OP_TAKE:
        start_receive(run, lane, step);
        return true;
    case MV2_OP_COPY:
        copy(run, lane, step);
        return true;
    case MV2_OP_COPY_STRIDED:
        copy_strided(run, step);
        return true;
    case MV2_OP_REDUCE:
        mv2_reduce_bytes(run->engine, &run->reduction, address(run, step->target),
                         address(run, step->source), address(run, step->right),
                         step->target.length);
        return true;
    case MV2_OP_MARK:
        lane->marks++;
        return true;
    case MV2_OP_AWAIT:
        return pass_edge(run, lane, step);
    default:
        if (lane->pending == 0) {
            land_flights(run, lane);
        }
        /* Nothing that follows a failure may reach a peer or the caller as good data. */
        return lane->pending == 0 && !mv2_failed(&run->engine->failure);
    }
}

static void borrow_window(mv2_run_t *run)
{
    /* An abandoned run could never tell when the last put into it had landed. */
    if (run->engine->window != NULL && !run->guarded) {
        run->displaced_scratch = run->buffers[MV2_SCRATCH];
        run->buffers[MV2_SCRATCH] = run->engine->window;
        run->engine->window = NULL;
    }
}

static char *give_up_window(mv2_run_t *run)
{
    char *window = run->buffers[MV2_SCRATCH];
    run->buffers[MV2_SCRATCH] = run->displaced_scratch;
    run->displaced_scratch = NULL;
    return window;
}

/* True if the lane passed any step. */
static bool advance(mv2_run_t *run, uint32_t index)
{
    mv2_lane_t *lane = &run->lanes[index];
    const mv2_step_t *step = lane->blocked;
    bool moved = false;
    while (take_step(run, lane, step)) {
        if (step->op == MV2_OP_STOP) {
            run->running &= ~(1U << index);
            if (run->displaced_scratch != NULL && run->running == 0) {
                run->engine->window = give_up_window(run);
            }
            return true;
        }
        step = mv2_cursor_next(&lane->cursor);
        moved = true;
    }
    lane->blocked = step;
    return moved;
}

static inline bool advance_lanes(mv2_run_t *run)
{
    bool moved = false;
    for (uint32_t lanes = run->running; lanes != 0; lanes &= lanes - 1) {
        const uint32_t index = (uint32_t)__builtin_ctz(lanes);
        const mv2_lane_t *lane = &run->lanes[index];
        if (lane->pending == 0 || lane->blocked->op == MV2_OP_AWAIT) {
            moved |= advance(run, index);
        }
    }
    return moved;
}

void mv2_run_start(mv2_run_t *run)
{
    const uint32_t lanes = run->plan->lane_count;
    run->running = (1U << lanes) - 1;
    if (run->plan->shares_scratch) {
        borrow_window(run);
    }
    for (uint32_t index = 0; index < lanes; index++) {
        mv2_lane_t *lane = &run->lanes[index];
        lane->pending = 0;
        lane->flights = NULL;
        if (lanes > 1) {
            lane->marks = 0;
            memset(lane->awaits, 0, sizeof lane->awaits);
        }
        mv2_cursor_start(&lane->cursor, run->plan, index);
        lane->blocked = mv2_cursor_next(&lane->cursor);
    }
    if (!mv2_failed(&run->engine->failure)) {
        advance_lanes(run);
    }
}

bool mv2_run_progress(mv2_run_t *run)
{
    if (mv2_failed(&run->engine->failure)) {
        return false;
    }
    const bool polled = mv2_engine_poll(run->engine);
    return advance_lanes(run) || polled;
}

void mv2_run_abandon(mv2_run_t *run)
{
    for (uint32_t index = 0; index < run->plan->lane_count; index++) {
        mv2_lane_t *lane = &run->lanes[index];
        for (mv2_flight_t *flight = lane->flights; flight != NULL; flight = lane->flights) {
            lane->flights = flight->next;
            mv2_engine_abandon(run->engine, flight);
        }
    }
    if (run->displaced_scratch != NULL) {
        give_up_window(run);
    }
    run->running = 0;
}
