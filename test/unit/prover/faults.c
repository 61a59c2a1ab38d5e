/* Small plans that hold, and that fail for the right reason once a flaw is planted in them. */
#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "prover/prover.h"

typedef enum flaw {
    NONE,
    WRONG_PEER,
    WRONG_BLOCK,
    WRONG_KIND,
    WRONG_LANE,
    SHORT_MESSAGE,
    NO_WAIT,
    WAIT_AFTER_SEND,
    NO_COPY,
    NO_RECEIVE,
    ROUND_SHORT,
    PAST_THE_END,
    FAR_AWAY,
    INTO_SOURCE,
    INTO_GAP,
    SWAPPED,
    TWICE,
    SHIFTED,
    SPLIT_ELEMENT,
    OVERLAP,
    NO_AWAIT,
    NO_MARK,
    EARLY_MARK,
    LONG_LAG,
    TO_SELF,
    NO_PUT,
    NO_GRANT,
    TWO_PUTS,
    TWO_GRANTS,
} flaw_t;

typedef struct stage {
    mv2_builder_t *plan;
    const mv2_group_t *team;
    const mv2_call_t *call;
    flaw_t flaw;
} stage_t;

typedef struct example {
    void (*build)(stage_t s);
    mv2_rank_t ranks;
    mv2_request_t request;
    flaw_t flaw;
    bool canonical;
} example_t;

static void request_of(void *context, mv2_rank_t rank, mv2_request_t *request)
{
    (void)rank;
    *request = ((const example_t *)context)->request;
}

static void build(void *context, mv2_builder_t *plan, mv2_rank_t rank, const mv2_call_t *call)
{
    const example_t *example = context;
    const mv2_group_t team = {.rank = rank, .size = example->ranks};
    example->build((stage_t){plan, &team, call, example->flaw});
}

/* With two ranks on a node. */
static mv2_error_t prove(example_t example, mv2_cost_t *cost)
{
    mv2_topology_t *topology = mv2_topology_placed(example.ranks, 2, MV2_PLACE_BLOCK);
    const mv2_conjecture_t conjecture = {topology, request_of, build, &example, example.canonical};
    mv2_error_t error = {0};
    const bool holds = mv2_prove(&conjecture, cost, &error);
    free(topology);
    assert_int_equal(holds, !mv2_failed(&error));
    return error;
}

static void assert_holds(example_t example, mv2_cost_t expected)
{
    mv2_cost_t cost;
    assert_string_equal(prove(example, &cost).text, "");
    assert_int_equal(cost.rounds, expected.rounds);
    assert_int_equal(cost.messages, expected.messages);
    assert_int_equal(cost.bytes, expected.bytes);
    assert_int_equal(cost.network_messages, expected.network_messages);
    assert_int_equal(cost.network_bytes, expected.network_bytes);
    assert_int_equal(cost.scratch_bytes, expected.scratch_bytes);
}

static void assert_caught(example_t example, flaw_t flaw, const char *reason)
{
    mv2_cost_t cost;
    example.flaw = flaw;
    const mv2_error_t error = prove(example, &cost);
    if (strstr(error.text, reason) == NULL) {
        fail_msg("expected '%s', found '%s'", reason, error.text);
    }
}

static void ring_allgather(stage_t s)
{
    const mv2_span_t own = mv2_dst_block(s.call, s.team->rank);
    if (s.flaw != NO_COPY) {
        mv2_copy(s.plan, own, mv2_src(s.call));
    }
    for (mv2_rank_t hop = 0; hop + 1 + (s.flaw == ROUND_SHORT) < s.team->size; hop++) {
        const mv2_rank_t giver = s.flaw == WRONG_BLOCK ? 0 : hop;
        mv2_span_t target = mv2_dst_block(s.call, mv2_rank_behind(s.team, hop + 1));
        target.length -= s.flaw == SHORT_MESSAGE;
        target.length += s.flaw == INTO_GAP;
        target.offset += s.flaw == PAST_THE_END ? 32 : 0;
        target.offset += s.flaw == FAR_AWAY ? INT64_C(1) << 59 : 0;
        target = s.flaw == INTO_SOURCE ? mv2_src(s.call) : target;

        mv2_send(s.plan, s.team, mv2_rank_ahead(s.team, s.flaw == WRONG_PEER ? 2 : 1),
                 mv2_dst_block(s.call, mv2_rank_behind(s.team, giver)));
        if (s.flaw == WAIT_AFTER_SEND) {
            mv2_wait(s.plan);
        }
        mv2_recv(s.plan, s.team, mv2_rank_behind(s.team, 1), target);
        if (s.flaw != NO_WAIT) {
            mv2_wait(s.plan);
        }
    }
}

static void faults_of_a_ring(void **state)
{
    (void)state;
    const example_t ring = {ring_allgather, 4, {MV2_ALLGATHER, .block = 8}, .flaw = NONE};
    assert_holds(ring, (mv2_cost_t){3, 12, 96, 6, 48, 0});
    assert_caught(ring, WRONG_PEER, "deadlock");
    assert_caught(ring, WAIT_AFTER_SEND, "deadlock");
    assert_caught(ring, WRONG_BLOCK, "wrong result");
    assert_caught(ring, SHORT_MESSAGE, "unequal message: it is for 7 bytes, and meets a send of 8");
    assert_caught(ring, NO_WAIT, "step 4 (send): race: it reads dst[16, 24), which step 3 of");
    assert_caught(ring, NO_COPY, "(send): uninitialised");
    assert_caught(ring, ROUND_SHORT, "at its end: uninitialised");
    assert_caught(ring, PAST_THE_END, "rank 3, lane 0, step 3 (recv): overrun: it writes dst[48,");
    assert_caught(ring, FAR_AWAY, "overrun");
    assert_caught(ring, INTO_SOURCE, "it writes src[0, 8), which is read-only");
}

static void gaps_between_blocks_are_out_of_bounds(void **state)
{
    (void)state;
    static const mv2_extent_t blocks[] = {{10, 4}, {-20, 7}, {0, 0}, {-5, 1}};
    example_t ring = {ring_allgather, 4, {MV2_ALLGATHERV, .dst_blocks = blocks}, .flaw = NONE};
    assert_holds(ring, (mv2_cost_t){3, 9, 36, 5, 20, 0});
    assert_caught(ring, INTO_GAP, "overrun: it writes dst[0, 1)");
    ring.request.in_place = true;
    assert_holds(ring, (mv2_cost_t){3, 9, 36, 5, 20, 0});
}

static void doubling_allreduce(stage_t s)
{
    const mv2_span_t sum = mv2_dst(s.call);
    const mv2_span_t theirs = mv2_scratch(s.plan, sum.length);
    const uint64_t cut = s.flaw == SPLIT_ELEMENT ? 6 : 12;
    mv2_copy(s.plan, sum, mv2_src(s.call));
    for (mv2_rank_t bit = 1; bit < s.team->size >> (s.flaw == ROUND_SHORT); bit *= 2) {
        const mv2_rank_t peer = s.team->rank ^ (s.flaw == TWICE ? 1 : bit);
        const bool own_first = s.flaw == SWAPPED || s.team->rank < peer;
        mv2_send(s.plan, s.team, peer, sum);
        mv2_recv(s.plan, s.team, peer, mv2_part(theirs, s.flaw == PAST_THE_END, sum.length));
        mv2_wait(s.plan);
        for (uint64_t at = 0; at < sum.length; at += cut) {
            const mv2_span_t own = mv2_part(sum, at, cut);
            const mv2_span_t other = mv2_part(theirs, s.flaw == SHIFTED ? 0 : at, cut);
            const mv2_span_t target = s.flaw == OVERLAP ? mv2_part(sum, 4, cut) : own;
            mv2_reduce(s.plan, target, own_first ? own : other, own_first ? other : own);
        }
    }
}

static void faults_of_a_reduction(void **state)
{
    (void)state;
    example_t sum = {
        doubling_allreduce, 4, {MV2_ALLREDUCE, .block = 24, .element = 12}, .flaw = NONE};
    assert_holds(sum, (mv2_cost_t){2, 8, 192, 4, 96, 24});
    assert_caught(sum, SWAPPED, "operand order");
    assert_caught(sum, TWICE, "double contribution");
    assert_caught(sum, ROUND_SHORT, "missing contribution");
    assert_caught(sum, SHIFTED, "misaligned");
    assert_caught(sum, SPLIT_ELEMENT, "split element");
    assert_caught(sum, OVERLAP, "overlap");
    assert_caught(sum, PAST_THE_END, "overrun: it writes scratch[24, 25)");
    sum.request.commutative = true;
    assert_caught(sum, SWAPPED, "bracketing");
    sum.request.collective = MV2_ALLGATHER;
    assert_caught(sum, NONE, "this collective has no reduction");
}

/* Three ranks, which all keep rank order. With a flaw, rank 0 alone computes a + (b + c). */
static void everyone_sums(stage_t s)
{
    mv2_span_t inputs[3];
    for (mv2_rank_t peer = 0; peer < 3; peer++) {
        inputs[peer] = peer == s.team->rank ? mv2_src(s.call) : mv2_scratch(s.plan, 8);
        if (peer != s.team->rank) {
            mv2_send(s.plan, s.team, peer, mv2_src(s.call));
            mv2_recv(s.plan, s.team, peer, inputs[peer]);
        }
    }
    mv2_wait(s.plan);
    const mv2_span_t sum = mv2_dst(s.call);
    if (s.flaw != NONE && s.team->rank == 0) {
        mv2_reduce(s.plan, sum, inputs[1], inputs[2]);
        mv2_reduce(s.plan, sum, inputs[0], sum);
    } else {
        mv2_reduce(s.plan, sum, inputs[0], inputs[1]);
        mv2_reduce(s.plan, sum, sum, inputs[2]);
    }
}

static void right_order_is_not_yet_equal_bracketing(void **state)
{
    (void)state;
    const example_t sum = {
        everyone_sums, 3, {MV2_ALLREDUCE, .block = 8, .element = 8}, .flaw = NONE};
    assert_holds(sum, (mv2_cost_t){1, 6, 48, 4, 32, 72});
    assert_caught(sum, SWAPPED, "bracketing");
}

/* Rank 0 combines the inputs of the others, which is in rank order but as a chain. */
static void chain_at_root(stage_t s)
{
    mv2_span_t partial = mv2_src(s.call);
    if (s.team->rank > 0) {
        mv2_send(s.plan, s.team, 0, partial);
    }
    for (mv2_rank_t peer = 1; s.team->rank == 0 && peer < s.team->size; peer++) {
        mv2_recv_reduce(s.plan, s.team, peer, mv2_dst(s.call), partial,
                        s.flaw == SWAPPED && peer == 1 ? MV2_PEER_FIRST : MV2_OWN_FIRST);
        mv2_wait(s.plan);
        partial = mv2_dst(s.call);
    }
}

static void a_right_sum_is_not_yet_the_canonical_one(void **state)
{
    (void)state;
    example_t sum = {chain_at_root, 4,
                     .request = {MV2_REDUCE, .block = 8, .element = 8, .commutative = true}};
    assert_holds(sum, (mv2_cost_t){1, 3, 24, 2, 16, 0});
    sum.canonical = true;
    assert_caught(sum, NONE, "not canonical: a sum of 4 inputs splits after 3, not after 2");
    sum.ranks = 3;
    assert_holds(sum, (mv2_cost_t){1, 2, 16, 1, 8, 0});
    assert_caught(sum, SWAPPED, "not canonical: rank 1's input stands in rank 0's place");
}

static void dissemination(stage_t s)
{
    for (mv2_rank_t hops = 1; hops < s.team->size >> (s.flaw == ROUND_SHORT); hops *= 2) {
        mv2_send_signal(s.plan, s.team, mv2_rank_ahead(s.team, s.flaw == TO_SELF ? 0 : hops));
        mv2_recv_signal(s.plan, s.team, mv2_rank_behind(s.team, hops));
        if (s.flaw != NO_WAIT) {
            mv2_wait(s.plan);
        }
    }
}

static void report_to_root(stage_t s)
{
    for (mv2_rank_t peer = 1; s.team->rank == 0 && peer < s.team->size; peer++) {
        if (s.flaw != NO_RECEIVE || peer != 2) {
            mv2_recv_signal(s.plan, s.team, peer);
        }
    }
    if (s.team->rank != 0) {
        mv2_send_signal(s.plan, s.team, 0);
    }
}

static void synchronisation_is_who_has_heard_from_whom(void **state)
{
    (void)state;
    const example_t barrier = {dissemination, 128, {.collective = MV2_BARRIER}, .flaw = NONE};
    assert_holds(barrier, (mv2_cost_t){7, 896, 0, 832, 0, 0});
    assert_caught(barrier, ROUND_SHORT, "too early");
    assert_caught(barrier, NO_WAIT, "too early");
    assert_caught(barrier, TO_SELF, "rank 0 has no plan: a peer is no other member");

    example_t fan = {report_to_root, 4, {.collective = MV2_FANIN}, .flaw = NONE};
    assert_holds(fan, (mv2_cost_t){1, 3, 0, 2, 0, 0});
    assert_caught(fan, NO_RECEIVE, "too early: it can end before rank 2 has begun");
    fan.request.collective = MV2_FANOUT; /* A send that has ended proves nothing. */
    assert_caught(fan, NONE, "before rank 0 has begun");
}

enum { SEGMENT = 16, DEPTH = 2 };

static void fill_window(stage_t s, mv2_span_t slot, uint32_t drainer)
{
    mv2_repeat_segments(s.plan, slot.length, SEGMENT);
    mv2_await(s.plan, drainer, DEPTH + (s.flaw == LONG_LAG));
    mv2_take(s.plan, s.team, 0, slot);
    if (s.flaw != EARLY_MARK) {
        mv2_wait(s.plan);
    }
    if (s.flaw != NO_MARK) {
        mv2_mark(s.plan);
    }
    mv2_wait(s.plan);
    mv2_end_repeat(s.plan);
}

static void drain_window(stage_t s, mv2_span_t slot, uint32_t filler)
{
    mv2_repeat_segments(s.plan, slot.length, SEGMENT);
    if (s.flaw != NO_AWAIT) {
        mv2_await(s.plan, filler, 0);
    }
    mv2_copy(s.plan, mv2_segment(mv2_dst(s.call)), slot);
    mv2_mark(s.plan);
    mv2_end_repeat(s.plan);
}

/* A bcast whose readers take segments into a window in one lane, and empty it in another. */
static void windowed_bcast(stage_t s, uint32_t filler)
{
    const mv2_span_t message = mv2_src(s.call);
    if (s.team->rank == 0) {
        if ((filler == 1) != (s.flaw == WRONG_LANE)) {
            mv2_next_lane(s.plan);
        }
        mv2_repeat_segments(s.plan, message.length, SEGMENT);
        if (s.flaw == WRONG_KIND) {
            mv2_send(s.plan, s.team, 1, mv2_segment(message));
        } else {
            mv2_publish(s.plan, s.team, mv2_segment(message));
        }
        mv2_end_repeat(s.plan);
        return;
    }
    const mv2_span_t slot =
        mv2_slot(mv2_scratch(s.plan, (uint64_t)DEPTH * SEGMENT), DEPTH, message);
    (filler == 0 ? fill_window : drain_window)(s, slot, 1);
    mv2_next_lane(s.plan);
    (filler == 0 ? drain_window : fill_window)(s, slot, 0);
}

static void filled_by_lane_0(stage_t s)
{
    windowed_bcast(s, 0);
}

static void filled_by_lane_1(stage_t s)
{
    windowed_bcast(s, 1);
}

static void faults_of_lanes(void **state)
{
    (void)state;
    for (int filler = 0; filler < 2; filler++) {
        const example_t bcast = {filler == 0 ? filled_by_lane_0 : filled_by_lane_1,
                                 3,
                                 {MV2_BCAST, .block = 70},
                                 .flaw = NONE};
        assert_holds(bcast, (mv2_cost_t){1, 10, 140, 5, 70, 32});
        assert_caught(bcast, LONG_LAG, "race");
        assert_caught(bcast, EARLY_MARK, "race");
        assert_caught(bcast, NO_AWAIT, "(copy): ");
        assert_caught(bcast, NO_MARK, "deadlock");
        assert_caught(bcast, WRONG_LANE, "unmatched message");
        assert_caught(bcast, WRONG_KIND, "meets a send");
    }
}

/* Rank 0 puts its message to rank 1 in two halves. */
static void put_in_halves(stage_t s)
{
    const bool puts = s.team->rank == 0;
    for (uint64_t half = 0; half < 2; half++) {
        const mv2_span_t data = mv2_part(mv2_src(s.call), half * 4, 4);
        if (puts) {
            (s.flaw == NO_PUT ? mv2_send : mv2_put)(s.plan, s.team, 1, data);
        } else {
            (s.flaw == NO_GRANT ? mv2_recv : mv2_grant)(s.plan, s.team, 0, data);
        }
        if (s.flaw != (puts ? TWO_PUTS : TWO_GRANTS)) {
            mv2_wait(s.plan);
        }
    }
}

static void faults_of_puts(void **state)
{
    (void)state;
    const example_t bcast = {put_in_halves, 2, {MV2_BCAST, .block = 8}, .flaw = NONE};
    assert_holds(bcast, (mv2_cost_t){1, 2, 8, 0, 0, 0});
    assert_caught(bcast, NO_PUT, "(grant): unequal message: it is for 4 bytes, and meets a send");
    assert_caught(bcast, NO_GRANT, "(recv): unequal message: it is for 4 bytes, and meets a put");
    assert_caught(bcast, TWO_PUTS, "(put): this lane has one open to rank 1 already");
    assert_caught(bcast, TWO_GRANTS, "(grant): this lane has one open to rank 0 already");
}

/* Both lanes write the right bytes, so that no order of events shows a wrong result. */
static void two_lanes_copy(stage_t s)
{
    mv2_copy(s.plan, mv2_dst(s.call), mv2_src(s.call));
    if (s.flaw != NO_MARK) {
        mv2_mark(s.plan);
    }
    mv2_next_lane(s.plan);
    if (s.flaw != NO_AWAIT) {
        mv2_await(s.plan, 0, 0);
    }
    mv2_copy(s.plan, mv2_dst(s.call), mv2_src(s.call));
}

static void a_race_is_found_though_it_does_no_harm(void **state)
{
    (void)state;
    const example_t copies = {two_lanes_copy, 1, {MV2_ALLGATHER, .block = 8}, .flaw = NONE};
    assert_holds(copies, (mv2_cost_t){0});
    assert_caught(copies, NO_AWAIT, "race: it writes dst[0, 8)");
    assert_caught(copies, NO_MARK, "lane 1, step 1 (await): deadlock: its mark never comes");
}

/* Turns four pieces round into the even places of scratch, moves them to the odd, and back. */
static void strided_copies(stage_t s)
{
    const mv2_span_t scratch = mv2_scratch(s.plan, 32);
    const mv2_pieces_t even = {mv2_part(scratch, 0, 4), s.flaw == TWICE ? 2 : 8};
    const mv2_pieces_t odd = {mv2_part(scratch, 4 - (s.flaw == OVERLAP), 4), 8};
    const mv2_pieces_t backwards = {mv2_part(mv2_dst(s.call), 12, 4), -4};
    const mv2_pieces_t forwards = {mv2_part(mv2_dst(s.call), 0, 4), 4};
    mv2_copy_strided(s.plan, even, (mv2_pieces_t){mv2_part(mv2_src(s.call), 12, 4), -4}, 4);
    mv2_copy_strided(s.plan, odd, even, 4 + (s.flaw == PAST_THE_END));
    mv2_copy_strided(s.plan, s.flaw == SWAPPED ? forwards : backwards, odd, 4);
}

static void faults_of_strided_copies(void **state)
{
    (void)state;
    const example_t copies = {strided_copies, 1, {MV2_ALLTOALL, .block = 16}, .flaw = NONE};
    assert_holds(copies, (mv2_cost_t){.scratch_bytes = 32});
    assert_caught(copies, TWICE, "overlap: the pieces of its target cover one another");
    assert_caught(copies, OVERLAP, "overlap: its target scratch[3, 7)");
    assert_caught(copies, PAST_THE_END, "overrun: it writes scratch[36, 40)");
    assert_caught(copies, SWAPPED, "dst[0, 4), in the block from rank 0, holds rank 0's src[12,");
}

static void line_scan(stage_t s)
{
    const mv2_rank_t rank = s.team->rank;
    const mv2_span_t own = mv2_src(s.call), result = mv2_dst(s.call);
    const mv2_span_t sum = mv2_scratch(s.plan, own.length);
    mv2_copy(s.plan, sum, own);
    if (rank > 0) {
        mv2_recv(s.plan, s.team, rank - 1, result);
        mv2_wait(s.plan);
        mv2_reduce_in_order(s.plan, s.flaw == SWAPPED ? MV2_OWN_FIRST : MV2_PEER_FIRST, sum, sum,
                            result);
    }
    if (rank + 1 < s.team->size) {
        mv2_send(s.plan, s.team, rank + 1, sum);
    }
    const bool includes_own = s.call->collective == MV2_SCAN ? s.flaw != NO_COPY || rank == 0
                              : rank == 0                    ? s.flaw == INTO_GAP
                                                             : s.flaw == TWICE;
    if (includes_own) {
        mv2_copy(s.plan, result, sum);
    }
}

static void each_rank_of_a_scan_has_its_own_prefix(void **state)
{
    (void)state;
    example_t scan = {line_scan, 4, {MV2_SCAN, .block = 8, .element = 4}, .flaw = NONE};
    const mv2_cost_t cost = {3, 3, 24, 1, 8, 8};
    assert_holds(scan, cost);
    assert_caught(scan, NO_COPY, "missing contribution");
    assert_caught(scan, SWAPPED, "operand order");
    scan.canonical = true;
    assert_caught(scan, NONE, "not canonical: a sum of 4 inputs splits after 3");

    example_t exscan = {line_scan, 4, {MV2_EXSCAN, .block = 8, .element = 4}, .flaw = NONE};
    for (unsigned in_place = 0; in_place < 2; in_place++) {
        exscan.request.in_place = in_place;
        assert_holds(exscan, cost);
        assert_caught(exscan, TWICE, "stray contribution");
        assert_caught(exscan, INTO_GAP, "it writes dst[0, 8)");
    }
}

/* On one rank, whose two edges both lead back to it. */
static void copies_along_loops(stage_t s)
{
    const mv2_rank_t crossed = s.flaw == SWAPPED ? 2 : 0;
    mv2_copy(s.plan, mv2_dst_block(s.call, 2 - crossed), mv2_src_block(s.call, 0));
    if (s.flaw != NO_COPY) {
        mv2_copy(s.plan, mv2_dst_block(s.call, crossed), mv2_src_block(s.call, 2));
    }
    if (s.flaw == INTO_GAP) {
        mv2_copy(s.plan, mv2_dst_block(s.call, 1), mv2_src_block(s.call, 0));
    }
    if (s.flaw == WRONG_BLOCK) {
        mv2_copy(s.plan, mv2_scratch(s.plan, 8), mv2_src_block(s.call, 1));
    }
}

static void repeated_edges_match_in_order_and_other_blocks_are_out_of_bounds(void **state)
{
    (void)state;
    static const mv2_edge_t out[] = {{0, 0}, {0, 2}}, in[] = {{0, 2}, {0, 0}};
    mv2_graph_t graph = {.own = {{out, 2, 3}, {in, 2, 3}}};
    const example_t loops = {
        copies_along_loops, 1, {MV2_NEIGHBOR_ALLTOALL, .block = 8, .graph = &graph}, .flaw = NONE};
    assert_holds(loops, (mv2_cost_t){0});
    assert_caught(loops, SWAPPED, "dst[16, 24), in the block from rank 0, holds rank 0's src[16,");
    assert_caught(loops, NO_COPY, "nothing has written dst[0, 8)");
    assert_caught(loops, INTO_GAP, "overrun: it writes dst[8, 16)");
    assert_caught(loops, WRONG_BLOCK, "overrun: it reads src[8, 16)");
    graph.own.out.count = 1;
    assert_caught(loops, NO_COPY, "wrong graph: rank 0 lacks an edge");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_of_a_ring),
        cmocka_unit_test(gaps_between_blocks_are_out_of_bounds),
        cmocka_unit_test(faults_of_a_reduction),
        cmocka_unit_test(right_order_is_not_yet_equal_bracketing),
        cmocka_unit_test(a_right_sum_is_not_yet_the_canonical_one),
        cmocka_unit_test(synchronisation_is_who_has_heard_from_whom),
        cmocka_unit_test(faults_of_lanes),
        cmocka_unit_test(faults_of_puts),
        cmocka_unit_test(a_race_is_found_though_it_does_no_harm),
        cmocka_unit_test(faults_of_strided_copies),
        cmocka_unit_test(each_rank_of_a_scan_has_its_own_prefix),
        cmocka_unit_test(repeated_edges_match_in_order_and_other_blocks_are_out_of_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
