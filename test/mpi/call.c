#include "mpi/call.h"

#include "mpi/check.h"
#include "mpi/witness.h"

#include <stdlib.h>
#include <string.h>

static bool has(const call_t *call, unsigned traits)
{
    return collective_has(call->collective, traits);
}

bool is_served_in_place(collective_t collective)
{
    const bool scatters_a_reduction =
        collective_has(collective, REDUCES) && collective_has(collective, SPLITS);

    return collective_has(collective, IN_PLACE) && !(scatters_a_reduction && through_bridge());
}

static _Noreturn void fail_call(const call_t *call, const char *subject, const char *fault)
{
    fail("%s%s%s, count %d, %s%s%s, root %d, rank %d of %d, seed %#llx, from %s to %s: %s %s",
         call->nonblocking ? "i" : "", collective_name(call->collective),
         call->in_place ? " in place" : "", call->count, call->type->name,
         has(call, REDUCES) ? " " : "", has(call, REDUCES) ? op_name(call->op) : "", call->root,
         call->rank, call->ranks, (unsigned long long)call->seed, call->source.spelling.name,
         call->result.spelling.name, subject, fault);
}

static uint64_t block_key(const call_t *call, int from, int to)
{
    return mv2_hash(mv2_hash(call->seed, (uint64_t)from), has(call, SPLITS) ? (uint64_t)to : 0);
}

/* The number of elements that one rank sends to another. */
static int block_count(const call_t *call, int from, int to)
{
    if (!has(call, VARIES)) {
        return call->collective == BARRIER ? 0 : call->count;
    }
    /* In place, alltoallv receives as much from a rank as it sends there. */
    const bool mirror = call->collective == ALLTOALLV && call->in_place && from > to;
    uint64_t key =
        mirror ? block_key(call, to, from) : block_key(call, has(call, COLLECTS) ? from : 0, to);
    const int choices[] = {0, call->count, draw_int(&key, call->count + 1), call->count / 64};
    const int count = choices[draw(&key, 4)];
    return call->grain > 0 ? count - count % call->grain : count;
}

static bool is_empty(const call_t *call)
{
    for (int from = 0; from < call->ranks; from++) {
        for (int to = 0; to < call->ranks; to++) {
            if (block_count(call, from, to) > 0) {
                return false;
            }
        }
    }
    return call->collective != BARRIER;
}

/* These two return packed elements, for the caller to free. */
static char *block_of(const call_t *call, int from, int to)
{
    const size_t count = (size_t)block_count(call, from, to);
    char *data = allocate(count + 1, call->type->size);

    if (has(call, REDUCES)) {
        fill_operands(data, count, call->type, call->op, block_key(call, from, to));
    } else {
        fill_bytes(data, count * call->type->size, block_key(call, from, to));
    }
    return data;
}

static char *reduction_of(const call_t *call)
{
    const size_t count = (size_t)block_count(call, 0, call->rank);
    char *totals = block_of(call, 0, call->rank);

    for (int from = 1; from < call->ranks; from++) {
        char *operands = block_of(call, from, call->rank);
        combine(totals, operands, count, call->type, call->op);
        free(operands);
    }
    return totals;
}

/* Each buffer of each rank has a layout of its own. */
static void lay_out(const call_t *call, buffer_t *buffer, bool is_sent, bool has_many_blocks)
{
    const uint64_t seed = mv2_hash(~call->seed, 2 * (uint64_t)call->rank + is_sent);
    unsigned manner = 0;

    buffer->blocks = has_many_blocks ? call->ranks : 1;
    buffer->type = call->type;
    for (int block = 0; block < buffer->blocks; block++) {
        buffer->counts[block] =
            is_sent ? block_count(call, call->rank, block) : block_count(call, block, call->rank);
    }
    if (!has(call, REDUCES)) { /* MPI's own operations take no derived type. */
        manner |= has_many_blocks && has(call, VARIES) ? SCATTERED : 0;
        manner |= call->respelled ? RESPELLED : 0;
    }
    manner |= call->on_devices && seed % 2 == 0 ? ON_DEVICE : 0;
    buffer_make(buffer, manner, seed);
}

static void put_block(buffer_t *buffer, char *image, int block, char *packed)
{
    buffer_put(buffer, image, block, packed);
    free(packed);
}

static void make_result(call_t *call)
{
    buffer_t *result = &call->result;

    lay_out(call, result, false, has(call, COLLECTS));
    for (int block = 0; block < result->blocks; block++) {
        const int from = has(call, FROM_ROOT) ? call->root : block;
        put_block(result, result->expected, block,
                  has(call, REDUCES) ? reduction_of(call) : block_of(call, from, call->rank));
    }
}

static void make_source(call_t *call, buffer_t *source)
{
    lay_out(call, source, true, has(call, SPLITS));
    for (int to = 0; to < source->blocks; to++) {
        put_block(source, source->actual, to, block_of(call, call->rank, to));
    }
    memcpy(source->expected, source->actual, source->size);
}

static void put_source_in_result(call_t *call)
{
    const int own_block = has(call, COLLECTS) ? call->rank : 0;

    for (int to = 0; to < (has(call, SPLITS) ? call->ranks : 1); to++) {
        put_block(&call->result, call->result.actual, has(call, SPLITS) ? to : own_block,
                  block_of(call, call->rank, to));
    }
}

static size_t own_bytes(const call_t *call)
{
    return (size_t)block_count(call, 0, call->rank) * call->type->size;
}

/* A reduce-scatter in place has all operands in one buffer, and its result at the front. */
static void make_operands_and_result(call_t *call)
{
    char *totals = reduction_of(call);

    make_source(call, &call->result);
    memcpy(call->result.expected + call->result.origin, totals, own_bytes(call));
    free(totals);
}

static side_t side_of(const call_t *call, const buffer_t *buffer, bool in_place)
{
    side_t side = {.address = in_place ? MPI_IN_PLACE : buffer->address,
                   .type = call->respelled ? MPI_DATATYPE_NULL : call->type->handle};

    if (buffer->blocks > 0) {
        side.type = buffer->spelling.handle;
        memcpy(side.counts, buffer->items, sizeof side.counts);
        memcpy(side.displacements, buffer->displacements, sizeof side.displacements);
    }
    return side;
}

static bool is_in_place(const call_t *call)
{
    if (call->collective == REDUCE_SCATTER) { /* Only here may ranks differ. */
        return call->in_place && mv2_hash(call->seed, ~(uint64_t)call->rank) % 4 != 0;
    }
    return call->collective == BCAST || call->in_place;
}

static void prepare(call_t *call)
{
    const bool is_root = call->rank == call->root;
    const bool sends = is_root || !has(call, FROM_ROOT), receives = is_root || !has(call, TO_ROOT);
    const bool one_buffer = is_in_place(call) && sends && receives;
    const bool keeps_source = one_buffer && has(call, FROM_ROOT) && has(call, SPLITS);

    if (one_buffer && has(call, REDUCES) && has(call, SPLITS)) {
        make_operands_and_result(call);
    } else if (one_buffer && !keeps_source) {
        make_result(call);
        put_source_in_result(call);
    } else {
        if (receives && !keeps_source) {
            make_result(call);
        }
        if (sends) {
            make_source(call, &call->source);
        }
    }
    call->arguments = (arguments_t){
        .send = side_of(call, &call->source, one_buffer && !keeps_source),
        .receive = side_of(call, &call->result, keeps_source),
        .op = op_handle(call->op),
        .root = call->root,
        .comm = call->comm,
    };
}

static void check_server(call_t *call, const char *server)
{
    call->served = call->ranks > 1 && (!is_empty(call) || has(call, HIDES_SIZES));
    if (call->served && strcmp(server, expected_server()) != 0) {
        fail_call(call, "served by", server);
    } else if (!call->served && strcmp(server, SERVED_BY_OPEN_MPI) != 0) {
        fail_call(call, "needs no message, but was served by", server);
    }
}

void call_start(call_t *call)
{
    MPI_Comm_rank(call->comm, &call->rank);
    MPI_Comm_size(call->comm, &call->ranks);
    if (call->ranks > MAX_RANKS) {
        fail("these tests take at most %d ranks", MAX_RANKS);
    }
    /* Open MPI serves a lone rank, and gets some of these datatypes wrong. */
    call->respelled &= call->ranks > 1;
    call->on_devices &= call->ranks > 1;
    prepare(call);

    call->request = MPI_REQUEST_NULL;
    /* UCC answers most empty calls itself. */
    const bool watched = !through_bridge() || !is_empty(call);
    if (watched) {
        witness_begin_on(call->comm);
    }
    const int error = collective_call(call->collective, &call->arguments,
                                      call->nonblocking ? &call->request : NULL);
    if (error != MPI_SUCCESS) {
        fail_call(call, "the call", "returned an error");
    }
    if (watched) {
        check_server(call, witness_end());
    }
    /* MPI lets a program free a datatype that a pending call uses. */
    if (call->seed % 2 == 0) {
        spelling_free_handle(&call->source.spelling);
        spelling_free_handle(&call->result.spelling);
    }
}

/* MPI does not say what follows the result of a reduce-scatter in place. */
static void normalize_reduction(call_t *call)
{
    buffer_t *result = &call->result;
    const size_t end = result->origin + own_bytes(call);
    size_t bytes = 0;

    normalize(result->actual + result->origin, own_bytes(call) / call->type->size, call->type);
    for (int block = 0; block < result->blocks; block++) {
        bytes += (size_t)result->counts[block] * call->type->size;
    }
    memcpy(result->expected + end, result->actual + end, bytes - own_bytes(call));
}

void call_finish(call_t *call)
{
    buffer_t *result = &call->result;
    char fault[128];

    if (MPI_Wait(&call->request, MPI_STATUS_IGNORE) != MPI_SUCCESS) {
        fail_call(call, "the wait", "returned an error");
    }
    if (has(call, REDUCES) && result->blocks > 0) {
        normalize_reduction(call);
    }
    if (buffer_differs(result, fault, sizeof fault)) {
        fail_call(call, "in the result,", fault);
    }
    if (buffer_differs(&call->source, fault, sizeof fault)) {
        fail_call(call, "in the source,", fault);
    }
    buffer_free(result);
    buffer_free(&call->source);
}
