#include "plan/call.h"
#include "spans.h"

enum { RANKS = 3, BLOCK = 8 };

static const mv2_extent_t scattered[RANKS] = {{40, 4}, {-16, 12}, {0, 0}};
static const mv2_extent_t packed[RANKS] = {{0, 4}, {4, 12}, {16, 8}};

static mv2_call_t call_of_rank_1(mv2_request_t request)
{
    return mv2_call_from(&request, &(mv2_group_t){.rank = 1, .size = RANKS});
}

static mv2_call_t plain(mv2_collective_t collective, mv2_rank_t root)
{
    return call_of_rank_1((mv2_request_t){collective, root, .block = BLOCK});
}

static mv2_call_t in_place(mv2_collective_t collective, mv2_rank_t root)
{
    return call_of_rank_1((mv2_request_t){collective, root, .block = BLOCK, .in_place = true});
}

static void in_place_both_sides_name_the_same_bytes(void **state)
{
    (void)state;
    ASSERT_SPAN(plain(MV2_ALLGATHER, 0).src.first, MV2_SRC, 0, BLOCK);
    ASSERT_SPAN(in_place(MV2_ALLGATHER, 0).src.first, MV2_DST, BLOCK, BLOCK);
    ASSERT_SPAN(in_place(MV2_ALLREDUCE, 0).src.first, MV2_DST, 0, BLOCK);
    ASSERT_SPAN(in_place(MV2_ALLTOALL, 0).src.first, MV2_DST, 0, BLOCK);
    ASSERT_SPAN(in_place(MV2_GATHER, 1).src.first, MV2_DST, BLOCK, BLOCK);
    ASSERT_SPAN(in_place(MV2_REDUCE, 1).src.first, MV2_DST, 0, BLOCK);
    ASSERT_SPAN(in_place(MV2_SCATTER, 1).dst.first, MV2_SRC, BLOCK, BLOCK);
    ASSERT_SPAN(in_place(MV2_REDUCE_SCATTER, 0).src.first, MV2_DST, 0, BLOCK);
    ASSERT_SPAN(in_place(MV2_REDUCE_SCATTER, 0).dst.first, MV2_DST, BLOCK, BLOCK);
    ASSERT_SPAN(plain(MV2_BCAST, 0).dst.first, MV2_SRC, 0, BLOCK);
}

static void only_the_root_has_its_side_and_is_in_place(void **state)
{
    (void)state;
    assert_int_equal(plain(MV2_GATHER, 2).dst.first.length, 0);
    assert_int_equal(plain(MV2_REDUCE, 2).dst.first.length, 0);
    assert_int_equal(plain(MV2_SCATTER, 2).src.first.length, 0);
    assert_false(in_place(MV2_REDUCE, 2).in_place);
    assert_false(in_place(MV2_BCAST, 1).in_place);
    ASSERT_SPAN(in_place(MV2_REDUCE, 2).src.first, MV2_SRC, 0, BLOCK);
}

static void bytes_are_what_all_ranks_know_alike(void **state)
{
    (void)state;
    assert_int_equal(plain(MV2_ALLGATHER, 0).bytes, BLOCK);
    assert_int_equal(plain(MV2_REDUCE_SCATTER, 0).bytes, RANKS * BLOCK);
    assert_int_equal(plain(MV2_GATHERV, 0).bytes, 0);
    assert_int_equal(plain(MV2_BARRIER, 0).bytes, 0);
}

static void blocks_follow_their_extents(void **state)
{
    (void)state;
    const mv2_call_t gather =
        call_of_rank_1((mv2_request_t){MV2_ALLGATHERV, .in_place = true, .dst_blocks = scattered});
    assert_int_equal(gather.bytes, 16);
    ASSERT_SPAN(mv2_src(&gather), MV2_DST, -16, 12);
    ASSERT_SPAN(mv2_dst_block(&gather, 0), MV2_DST, 40, 4);

    const mv2_call_t sum =
        call_of_rank_1((mv2_request_t){MV2_REDUCE_SCATTERV, .src_blocks = packed});
    assert_int_equal(sum.bytes, 24);
    ASSERT_SPAN(mv2_dst(&sum), MV2_DST, 0, 12);
    ASSERT_SPAN(mv2_block_run(&sum.src, 1, 2), MV2_SRC, 4, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_place_both_sides_name_the_same_bytes),
        cmocka_unit_test(only_the_root_has_its_side_and_is_in_place),
        cmocka_unit_test(bytes_are_what_all_ranks_know_alike),
        cmocka_unit_test(blocks_follow_their_extents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
