#include "mpi/call.h"

#include "mpi/check.h"
#include "mpi/witness.h"

#include <stdlib.h>
#include <string.h>

static bool has(const call_t *call, unsigned traits)
{
    return collective_has(call->collective, traits);
}

static _Noreturn void fail_call(const call_t *call, const char *subject, const char *fault)
{
    fail("%s%s%s, count %d, %s%s%s, root %d, rank %d of %d, seed %#llx: %s %s",
         call->nonblocking ? "i" : "", collective_name(call->collective),
         call->in_place ? " in place" : "", call->count, call->type->name,
         has(call, REDUCES) ? " " : "", has(call, REDUCES) ? op_name(call->op) : "", call->root,
         call->rank, call->ranks, (unsigned long long)call->seed, subject, fault);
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
    return choices[draw(&key, 4)];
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

static void write_block(const call_t *call, char *data, int from, int to)
{
    const size_t count = (size_t)block_count(call, from, to);

    if (has(call, REDUCES)) {
        fill_operands(data, count, call->type, call->op, block_key(call, from, to));
    } else {
        fill_bytes(data, count * call->type->size, block_key(call, from, to));
    }
}

static void write_reduction(const call_t *call, char *totals)
{
    const size_t count = (size_t)block_count(call, 0, call->rank);
    char *operands = allocate(count + 1, call->type->size);

    write_block(call, totals, 0, call->rank);
    for (int from = 1; from < call->ranks; from++) {
        write_block(call, operands, from, call->rank);
        combine(totals, operands, count, call->type, call->op);
    }
    free(operands);
}

/* Each buffer of each rank has a layout of its own. */
static void lay_out(const call_t *call, buffer_t *buffer, bool has_many_blocks)
{
    const bool is_source = buffer == &call->source;

    buffer->blocks = has_many_blocks ? call->ranks : 1;
    buffer->element_size = call->type->size;
    for (int block = 0; block < buffer->blocks; block++) {
        buffer->counts[block] =
            is_source ? block_count(call, call->rank, block) : block_count(call, block, call->rank);
    }
    buffer_make(buffer, has_many_blocks && has(call, VARIES) && !has(call, REDUCES),
                mv2_hash(~call->seed, 2 * (uint64_t)call->rank + is_source));
}

static void make_result(call_t *call)
{
    buffer_t *result = &call->result;

    lay_out(call, result, has(call, COLLECTS));
    for (int block = 0; block < result->blocks; block++) {
        char *expected = result->expected + buffer_offset(result, block);
        if (has(call, REDUCES)) {
            write_reduction(call, expected);
        } else {
            write_block(call, expected, has(call, FROM_ROOT) ? call->root : block, call->rank);
        }
    }
}

static void make_source(call_t *call)
{
    buffer_t *source = &call->source;

    lay_out(call, source, has(call, SPLITS));
    for (int to = 0; to < source->blocks; to++) {
        write_block(call, source->actual + buffer_offset(source, to), call->rank, to);
    }
    memcpy(source->expected, source->actual, source->size);
}

static void put_source_in_result(call_t *call)
{
    const int own_block = has(call, COLLECTS) ? call->rank : 0;

    for (int to = 0; to < (has(call, SPLITS) ? call->ranks : 1); to++) {
        const size_t offset = buffer_offset(&call->result, has(call, SPLITS) ? to : own_block);
        write_block(call, call->result.actual + offset, call->rank, to);
    }
}

static side_t side_of(const buffer_t *buffer, bool in_place)
{
    side_t side = {.address = in_place ? MPI_IN_PLACE : buffer_address(buffer)};

    memcpy(side.counts, buffer->counts, sizeof side.counts);
    memcpy(side.displacements, buffer->displacements, sizeof side.displacements);
    return side;
}

static void prepare(call_t *call)
{
    const bool is_root = call->rank == call->root;
    const bool sends = is_root || !has(call, FROM_ROOT), receives = is_root || !has(call, TO_ROOT);
    const bool in_place = call->collective == BCAST || call->in_place;
    const bool one_buffer = in_place && sends && receives;
    const bool keeps_source = one_buffer && has(call, FROM_ROOT) && has(call, SPLITS);

    if (receives && !keeps_source) {
        make_result(call);
    }
    if (one_buffer && !keeps_source) {
        put_source_in_result(call);
    } else if (sends) {
        make_source(call);
    }
    call->arguments = (arguments_t){
        .send = side_of(&call->source, one_buffer && !keeps_source),
        .receive = side_of(&call->result, keeps_source),
        .type = call->type->handle,
        .op = op_handle(call->op),
        .root = call->root,
        .comm = call->comm,
    };
}

void call_start(call_t *call)
{
    MPI_Comm_rank(call->comm, &call->rank);
    MPI_Comm_size(call->comm, &call->ranks);
    if (call->ranks > MAX_RANKS) {
        fail("these tests take at most %d ranks", MAX_RANKS);
    }
    prepare(call);

    call->request = MPI_REQUEST_NULL;
    call->served = call->ranks > 1 && !is_empty(call);
    if (call->served) {
        witness_begin();
    }
    collective_call(call->collective, &call->arguments, call->nonblocking ? &call->request : NULL);
    const char *server = witness_end();
    if (call->served && strcmp(server, SERVED_BY_MV2) != 0) {
        fail_call(call, "not served by mv2, but by", server);
    }
}

void call_finish(call_t *call)
{
    buffer_t *result = &call->result;
    char fault[128];

    MPI_Wait(&call->request, MPI_STATUS_IGNORE);
    if (has(call, REDUCES) && result->blocks > 0) {
        normalize(buffer_address(result), (size_t)result->counts[0], call->type);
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
