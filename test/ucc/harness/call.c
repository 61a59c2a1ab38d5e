#include "call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "plan/call.h"

enum {
    ALLTOALLS = UCC_COLL_TYPE_ALLTOALL | UCC_COLL_TYPE_ALLTOALLV,
    /* Those whose input, or output, has a block for each rank. */
    MANY_IN = ALLTOALLS | SCATTERS | REDUCE_SCATTERS,
    MANY_OUT = ALLTOALLS | UCC_COLL_TYPE_ALLGATHER | UCC_COLL_TYPE_ALLGATHERV |
               UCC_COLL_TYPE_GATHER | UCC_COLL_TYPE_GATHERV,
    JUNK = 0x5b,
};

ucc_coll_type_t next_collective(unsigned set, unsigned previous)
{
    const unsigned later = previous == 0 ? set : set & ~(2 * previous - 1);
    return later & -later;
}

static bool is(const call_t *call, unsigned set)
{
    return (call->spec.collective & set) != 0;
}

static bool asks_in_place(const call_t *call)
{
    return (call->spec.flags & UCC_COLL_ARGS_FLAG_IN_PLACE) != 0;
}

/* The elements that go from one rank to another. */
static uint64_t count_between(const call_t *call, unsigned from, unsigned to)
{
    /* An alltoallv in place must receive as much from each rank as it sends there. */
    const unsigned asymmetry = is(call, ALLTOALLS) && !asks_in_place(call) ? 2 : 1;
    const uint64_t count = call->spec.count;
    const uint64_t choices[] = {count, 0, 2 * count, count - count / 2, count + count / 2};

    if (!is(call, VARYING) || call->spec.even) {
        return count;
    }
    return choices[(call->seed + (is(call, MANY_OUT) ? from * asymmetry : 0) +
                    (is(call, MANY_IN) ? to : 0)) %
                   MV2_COUNT_OF(choices)];
}

static side_t *make_side(call_t *call, bool is_input)
{
    const unsigned me = call->team->rank;
    side_t *side = &call->sides[!is_input];
    const uint64_t random = mv2_hash(mv2_hash(call->seed, me), is_input);

    side->blocks = is(call, is_input ? MANY_IN : MANY_OUT) ? call->team->size : 1;
    side->element = call->spec.type->bytes;
    for (unsigned i = 0; i < side->blocks; i++) {
        side->counts[i] = is_input ? count_between(call, me, i) : count_between(call, i, me);
    }
    side_allocate(side, is(call, VARYING & ~REDUCING) && side->blocks > 1 && random % 3 != 0,
                  random % 2 == 0 ? 0 : random % 16);
    return side;
}

static void make_sides(call_t *call)
{
    const bool root = call->team->rank == call->spec.root;

    if (is(call, SYNCHRONISING)) {
        return;
    }
    if (is(call, UCC_COLL_TYPE_BCAST)
            ? root
            : asks_in_place(call) && (root || !is(call, FROM_ROOT | TO_ROOT))) {
        call->input = call->output = make_side(call, is(call, MANY_IN & ~MANY_OUT));
        return;
    }
    call->input = root || !is(call, FROM_ROOT) ? make_side(call, true) : NULL;
    call->output = root || !is(call, TO_ROOT) ? make_side(call, false) : NULL;
}

static void *write_array(void *array, const uint64_t *values, bool wide)
{
    for (unsigned i = 0; i < MAX_RANKS; i++) {
        if (wide) {
            ((uint64_t *)array)[i] = values[i];
        } else {
            ((uint32_t *)array)[i] = (uint32_t)values[i];
        }
    }
    return array;
}

static ucc_coll_buffer_info_t as_plain(const call_t *call, const side_t *side)
{
    return (ucc_coll_buffer_info_t){side_buffer(side), side_total(side), call->spec.type->handle,
                                    UCC_MEMORY_TYPE_HOST};
}

/* The blocks are those of `layout`, which differs from `side` only in reduce_scatterv. */
static ucc_coll_buffer_info_v_t as_varying(call_t *call, const side_t *side, const side_t *layout)
{
    const size_t index = (size_t)(side - call->sides);
    const uint64_t flags = call->spec.flags;
    return (ucc_coll_buffer_info_v_t){
        side_buffer(side),
        write_array(&call->arrays[index][0], layout->counts,
                    flags & UCC_COLL_ARGS_FLAG_COUNT_64BIT),
        is(call, REDUCING) ? NULL
                           : write_array(&call->arrays[index][1], layout->displacements,
                                         flags & UCC_COLL_ARGS_FLAG_DISPLACEMENTS_64BIT),
        call->spec.type->handle, UCC_MEMORY_TYPE_HOST};
}

static void write_args(call_t *call)
{
    ucc_coll_args_t *args = &call->args;
    const side_t *src = call->input;
    const side_t *dst = call->output;

    if (is(call, UCC_COLL_TYPE_BCAST) || (src == dst && is(call, SCATTERS))) {
        src = dst;
        dst = NULL;
    } else if (src == dst) {
        src = NULL;
    }
    memset(args, JUNK, sizeof *args);
    args->mask = call->spec.flags != 0 ? UCC_COLL_ARGS_FIELD_FLAGS : 0;
    args->flags = call->spec.flags != 0 ? call->spec.flags : args->flags;
    args->coll_type = call->spec.collective;
    args->op = is(call, REDUCING) ? call->spec.op : args->op;
    args->root = is(call, FROM_ROOT | TO_ROOT) ? call->spec.root : args->root;
    if (call->input != call->output && call->seed % 2 == 0) {
        /* Open MPI tells only the root that a call is in place. Other callers tell everyone. */
        args->flags &= ~(uint64_t)UCC_COLL_ARGS_FLAG_IN_PLACE;
    }
    if (src != NULL && is(call, VARYING & MANY_IN & ~REDUCING)) {
        args->src.info_v = as_varying(call, src, src);
    } else if (src != NULL) {
        args->src.info = as_plain(call, src);
    }
    if (dst != NULL && is(call, VARYING & ~SCATTERS)) {
        args->dst.info_v = as_varying(call, dst, is(call, REDUCING) ? call->input : dst);
    } else if (dst != NULL) {
        args->dst.info = as_plain(call, dst);
    }
}

call_t *call_new(team_t *team, spec_t spec)
{
    call_t *call = malloc(sizeof *call);

    REQUIRE(call != NULL);
    spec.type = spec.type != NULL ? spec.type : predefined(UCC_DT_INT32);
    if (spec.collective & (SYNCHRONISING | UCC_COLL_TYPE_BCAST)) {
        spec.flags &= ~(uint64_t)UCC_COLL_ARGS_FLAG_IN_PLACE;
    }
    *call = (call_t){.spec = spec, .team = team, .seed = mv2_hash(0, team->calls++) >> 1};
    snprintf(call->text, sizeof call->text,
             "%s of %" PRIu64 " x %s (%zu bytes), op %d, root %u of %u, flags %#" PRIx64,
             mv2_collectives[__builtin_ctz(spec.collective)].name, spec.count, spec.type->name,
             spec.type->bytes, spec.op, spec.root, team->size, spec.flags);
    make_sides(call);
    write_args(call);
    call_refill(call);
    return call;
}

static void write_contribution(const call_t *call, unsigned from, unsigned to, void *block)
{
    const uint64_t key =
        mv2_hash(mv2_hash(mv2_hash(call->seed, call->round), from), is(call, MANY_IN) ? to : 0);
    data_fill(call->spec.type, call->spec.op, key, block, count_between(call, from, to));
}

/* In place, a side of one block is this rank's block of the other side. */
static unsigned own_block(const call_t *call, const side_t *side)
{
    return side->blocks > 1 ? call->team->rank : 0;
}

void call_refill(call_t *call)
{
    const unsigned me = call->team->rank;

    call->round++;
    if (call->output != NULL) {
        side_clear(call->output);
        side_load(call->output);
    }
    if (call->input == NULL) {
        return;
    }
    side_clear(call->input);
    if (is(call, MANY_IN)) {
        for (unsigned to = 0; to < call->team->size; to++) {
            write_contribution(call, me, to, side_expected(call->input, to));
        }
    } else {
        write_contribution(call, me, me, side_expected(call->input, own_block(call, call->input)));
    }
    side_load(call->input);
}

static void expect_reduction(const call_t *call, void *result)
{
    const spec_t *spec = &call->spec;
    const unsigned me = call->team->rank;
    const uint64_t count = count_between(call, 0, me);
    void *operand = malloc(count * spec->type->bytes + 1);

    REQUIRE(operand != NULL);
    write_contribution(call, 0, me, result);
    for (unsigned from = 1; from < call->team->size; from++) {
        write_contribution(call, from, me, operand);
        data_combine(spec->type, spec->op, result, operand, count);
    }
    data_conclude(spec->type, spec->op, result, count, call->team->size);
    free(operand);
}

static void expect_results(const call_t *call)
{
    const unsigned me = call->team->rank;
    const side_t *output = call->output;

    if (is(call, REDUCING)) {
        for (unsigned block = 0; block < output->blocks; block++) {
            side_excuse(output, block); /* In place, a reduce_scatter may use up its input. */
        }
        expect_reduction(call, side_expected(output, own_block(call, output)));
    } else if (is(call, MANY_OUT)) {
        for (unsigned from = 0; from < call->team->size; from++) {
            write_contribution(call, from, me, side_expected(output, from));
        }
    } else {
        write_contribution(call, call->spec.root, me,
                           side_expected(output, own_block(call, output)));
    }
}

void call_check(const call_t *call)
{
    if (call->output != NULL) {
        expect_results(call);
        side_check(call->output, call->text, "output");
    }
    if (call->input != NULL && call->input != call->output) {
        side_check(call->input, call->text, "input");
    }
}

void call_free(call_t *call)
{
    if (call->request != NULL) {
        REQUIRE_OK(ucc_collective_finalize(call->request));
    }
    side_free(&call->sides[0]);
    side_free(&call->sides[1]);
    free(call);
}
