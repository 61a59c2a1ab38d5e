/* The real code of puts and grants, over a network that does whatever UCX's API allows: a put lands
 * at any time until its flush ends, and may be overtaken by messages; a buffer is read at any time
 * until its send ends; a flush ends at once or later. Messages match by tag, in order.
 *
 * One rank sends in two lanes, each through a slot of its own. The first has two segments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "explorer.h"
#include "heap.h"
#include "transport/ucx/put.h"

enum { SENDER, RECEIVER, RANKS };
enum { LANES = 2, SEGMENTS = 2, MAX_OPERATIONS = 12, GRANT_TAG = 16, CONSUMED = 0xff };

typedef enum kind { NONE, SEND, RECEIVE, PUT, FLUSH } kind_t;

typedef struct operation {
    kind_t kind;
    bool matched; /* a send or receive that has only its end left to report */
    mv2_transfer_t *transfer;
    const void *source;
    void *target;
    ucp_send_nbx_callback_t on_end;
    void *argument;
} operation_t;

typedef struct lane {
    mv2_transfer_t transfer;
    uint32_t pending, segment;
    bool started;
} lane_t;

typedef struct world {
    mv2_net_t nets[RANKS];
    mv2_endpoint_t endpoints[RANKS];
    lane_t lanes[RANKS][LANES];
    uint8_t sources[LANES], slots[LANES];
    unsigned count;
    operation_t operations[MAX_OPERATIONS]; /* by queue, the oldest first */
    heap_t *heap;
} world_t;

static world_t *world;
static mv2_error_t failure;

heap_t *current_heap(void)
{
    return world->heap;
}

/* Order matters only within a queue: that of puts and flushes, or of one tag's sends or receives.
 */
static uint64_t queue_of(kind_t kind, const mv2_transfer_t *transfer)
{
    return transfer != NULL ? 1 + 2 * transfer->tag + (kind == SEND) : 0;
}

static operation_t *add_operation(kind_t kind, mv2_transfer_t *transfer)
{
    operation_t *place = &world->operations[world->count];
    if (world->count++ == MAX_OPERATIONS) {
        explorer_fail("too many operations");
    }
    for (; place > world->operations &&
           queue_of(place[-1].kind, place[-1].transfer) > queue_of(kind, transfer);
         place--) {
        place[0] = place[-1];
    }
    *place = (operation_t){.kind = kind, .transfer = transfer};
    return place;
}

static operation_t remove_operation(unsigned index)
{
    operation_t *place = &world->operations[index];
    const operation_t operation = *place;
    memmove(place, place + 1, (--world->count - index) * sizeof *place);
    memset(&world->operations[world->count], 0, sizeof *place);
    return operation;
}

/* The first of its kind that is still to match with `tag`, if that is given; or the count. */
static unsigned first_of(kind_t kind, const uint64_t *tag)
{
    unsigned index = 0;
    for (const operation_t *at = world->operations; index < world->count; index++, at++) {
        if (at->kind == kind && !at->matched && (tag == NULL || at->transfer->tag == *tag)) {
            break;
        }
    }
    return index;
}

/* These take the place of net.c, and of UCX. */

bool mv2_ucx_succeeded(ucs_status_t status, const char *action, mv2_error_t *error)
{
    return status == UCS_OK || mv2_fail(error, "cannot %s", action);
}

bool mv2_net_succeeded(mv2_net_t *net, const mv2_endpoint_t *endpoint, ucs_status_t status,
                       const char *action)
{
    (void)endpoint;
    return mv2_ucx_succeeded(status, action, net->failure);
}

bool mv2_net_connect(mv2_net_t *net, mv2_endpoint_t *endpoint)
{
    return endpoint == &world->endpoints[net - world->nets];
}

void mv2_net_send(mv2_net_t *net, mv2_endpoint_t *endpoint, mv2_transfer_t *transfer)
{
    (void)endpoint;
    transfer->net = net;
    add_operation(SEND, transfer);
}

void mv2_net_receive(mv2_net_t *net, mv2_transfer_t *transfer)
{
    transfer->net = net;
    add_operation(RECEIVE, transfer);
}

ucs_status_t ucp_ep_rkey_unpack(ucp_ep_h ep, const void *rkey_buffer, ucp_rkey_h *rkey_p)
{
    (void)ep;
    *rkey_p = (ucp_rkey_h)world;
    return *(const char *)rkey_buffer == 'k' ? UCS_OK : UCS_ERR_INVALID_PARAM;
}

ucs_status_ptr_t ucp_put_nbx(ucp_ep_h ep, const void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    (void)ep, (void)param;
    if (count != 1 || rkey == NULL) {
        return UCS_STATUS_PTR(UCS_ERR_INVALID_PARAM);
    }
    operation_t *put = add_operation(PUT, NULL);
    put->source = buffer;
    put->target = (void *)(uintptr_t)remote_addr;
    return world;
}

static void land(unsigned index)
{
    const operation_t put = remove_operation(index);
    if (*(uint8_t *)put.target != CONSUMED) {
        explorer_fail("a put lands in a slot that is in use");
    }
    memcpy(put.target, put.source, 1);
}

ucs_status_ptr_t ucp_ep_flush_nbx(ucp_ep_h ep, const ucp_request_param_t *param)
{
    (void)ep;
    if (explorer_choose(2) == 1) {
        while (first_of(PUT, NULL) < world->count) {
            land(first_of(PUT, NULL));
        }
        return UCS_STATUS_PTR(UCS_OK);
    }
    operation_t *flush = add_operation(FLUSH, NULL);
    flush->on_end = param->cb.send;
    flush->argument = param->user_data;
    return world;
}

void ucp_request_free(void *request)
{
    (void)request;
}

static bool can_happen(unsigned index)
{
    const operation_t *operation = &world->operations[index];
    switch (operation->matched ? NONE : operation->kind) {
    case SEND:
        return first_of(SEND, &operation->transfer->tag) == index &&
               first_of(RECEIVE, &operation->transfer->tag) < world->count;
    case FLUSH:
        return first_of(PUT, NULL) > index;
    default:
        return operation->kind != RECEIVE || operation->matched;
    }
}

static void match(operation_t *send)
{
    operation_t *receive = &world->operations[first_of(RECEIVE, &send->transfer->tag)];
    const uint64_t length = send->transfer->length;
    if (receive->transfer->then == NULL && length != receive->transfer->length) {
        explorer_fail("a message meets a receive of another length");
    }
    memcpy(receive->transfer->data, send->transfer->data, length);
    send->matched = receive->matched = true;
}

static void happen(unsigned index)
{
    if (world->operations[index].kind == PUT) {
        land(index);
    } else if (world->operations[index].kind == SEND && !world->operations[index].matched) {
        match(&world->operations[index]);
    } else {
        const operation_t ended = remove_operation(index);
        if (ended.kind == FLUSH) {
            ended.on_end(world, UCS_OK, ended.argument);
        } else if (ended.transfer->then != NULL) {
            ended.transfer->then(ended.transfer);
        } else {
            --*ended.transfer->pending;
        }
    }
}

static uint8_t segment_value(unsigned index, const lane_t *lane)
{
    return (uint8_t)(index * SEGMENTS + lane->segment);
}

static void start_segment(unsigned rank, unsigned index)
{
    lane_t *lane = &world->lanes[rank][index];
    uint8_t *data = rank == SENDER ? &world->sources[index] : &world->slots[index];

    *data = rank == SENDER ? segment_value(index, lane) : CONSUMED;
    lane->started = true;
    lane->pending = 1;
    lane->transfer.tag = index;
    lane->transfer.data = (char *)data;
    lane->transfer.length = 1;
    lane->transfer.pending = &lane->pending;
    (rank == SENDER ? mv2_net_put : mv2_net_grant)(&world->nets[rank], &world->endpoints[rank],
                                                   &lane->transfer, GRANT_TAG + index);
}

/* A lane starts a segment at any time, but checks and reuses its buffer as soon as it may. */
static bool end_segments(void)
{
    bool all_ended = true;
    for (unsigned i = 0; i < RANKS * LANES; i++) {
        const unsigned rank = i / LANES, index = i % LANES;
        lane_t *lane = &world->lanes[rank][index];
        if (lane->started && lane->pending == 0) {
            if (rank == RECEIVER && world->slots[index] != segment_value(index, lane)) {
                explorer_fail("wrong data: segment %u of lane %u", lane->segment, index);
            }
            world->sources[index] = rank == SENDER ? CONSUMED : world->sources[index];
            lane->started = false;
            lane->segment++;
        }
        all_ended &= lane->segment == SEGMENTS - index;
    }
    return all_ended;
}

static bool take_turn(unsigned actor)
{
    unsigned events[RANKS * LANES + MAX_OPERATIONS];
    unsigned count = 0;

    (void)actor;
    for (unsigned i = 0; i < RANKS * LANES + world->count; i++) {
        const lane_t *lane = i < RANKS * LANES ? &world->lanes[i / LANES][i % LANES] : NULL;
        if (lane ? !lane->started && lane->segment < SEGMENTS - i % LANES
                 : can_happen(i - RANKS * LANES)) {
            events[count++] = i;
        }
    }
    if (count == 0) {
        explorer_fail("hang: nothing can happen");
    }
    const unsigned event = events[explorer_choose(count)];
    if (event < RANKS * LANES) {
        start_segment(event / LANES, event % LANES);
    } else {
        happen(event - RANKS * LANES);
    }
    if (mv2_failed(&failure)) {
        explorer_fail("%s", failure.text);
    }
    return !end_segments();
}

static void conclude(void)
{
    if (world->count != 0 || world->nets[SENDER].outstanding != 0) {
        explorer_fail("leak: an operation outlives its transfer");
    }
}

/* The receiver's window holds the slots of so many lanes. */
static void explore(const char *name, unsigned slots_in_window)
{
    const size_t heap_at = mv2_round_up(sizeof *world, HEAP_UNIT);

    explorer_begin(name);
    world = explorer_add_actor(heap_at + sizeof(heap_t) + (size_t)HEAP_UNITS * HEAP_UNIT);
    world->heap = (heap_t *)((char *)world + heap_at);
    world->heap->units = HEAP_UNITS;
    world->nets[SENDER].failure = world->nets[RECEIVER].failure = &failure;
    world->nets[RECEIVER].window = (mv2_window_t){
        .start = (char *)world->slots, .length = slots_in_window, .key_length = 1, .key = "k"};
    printf("%-28s %9" PRIu64 " states\n", name, explorer_run(take_turn, conclude));
}

int main(void)
{
    explore("puts", LANES);
    explore("puts_beside_messages", 1);
    return EXIT_SUCCESS;
}
