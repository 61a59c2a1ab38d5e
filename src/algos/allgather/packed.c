/* The allgathers that send several blocks as one message, and so need them without gaps. */
#include "algos/hierarchy/stage.h"
#include "algos/patterns/circulant.h"
#include "algos/patterns/doubling.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/tree.h"
#include "algos/patterns/virtual_ranks.h"
#include "base/numbers.h"

static bool is_packed(const mv2_blocks_t *blocks, const mv2_parts_t *packed, mv2_rank_t count)
{
    mv2_span_t rest = packed->whole;
    for (mv2_rank_t index = 0; blocks->extents != NULL && index < count; index++) {
        const mv2_span_t block = mv2_block(blocks, index);
        if (block.length > 0 && !mv2_same_place(block, mv2_cut_front(&rest, block.length))) {
            return false;
        }
    }
    return true;
}

/* Room for all blocks in order and without gaps: `dst` itself, if it is laid out so. */
static mv2_parts_t packed_room(mv2_builder_t *plan, const mv2_call_t *call, mv2_rank_t count)
{
    const mv2_parts_t parts = mv2_parts_packed(&call->dst, count);
    return is_packed(&call->dst, &parts, count)
               ? parts
               : mv2_parts_in(parts, mv2_scratch(plan, parts.whole.length));
}

/* Copies `count` blocks, from block `first` on, from `packed` to their places. */
static void unpack(mv2_builder_t *plan, const mv2_call_t *call, mv2_rank_t first, mv2_rank_t count,
                   mv2_span_t packed)
{
    if (call->dst.extents == NULL) {
        mv2_copy(plan, mv2_block_run(&call->dst, first, count), packed);
        return;
    }
    for (mv2_rank_t index = first; index < first + count; index++) {
        const mv2_span_t block = mv2_dst_block(call, index);
        mv2_copy(plan, block, mv2_cut_front(&packed, block.length));
    }
}

static void allgather_recursive_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                         const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(&stage->group, 0);
    const mv2_parts_t parts = packed_room(plan, call, vranks.count);
    mv2_doubling_allgather(plan, &vranks, &parts, mv2_src(call));
    unpack(plan, call, 0, vranks.count, parts.whole);
}

const mv2_algorithm_t mv2_allgather_recursive_doubling_row = {
    .name = "recursive_doubling",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "swap all that is held, at doubling distances",
    .cost = "log p alpha + (p-1) n beta",
    .build = allgather_recursive_doubling,
};

const mv2_algorithm_t mv2_allgatherv_recursive_doubling_row = {
    .name = "recursive_doubling",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .needs = MV2_NEEDS_POWER_OF_TWO,
    .substitute = "bruck",
    .summary = "swap all that is held, packed, at doubling distances",
    .cost = "log p alpha + (p-1) n beta",
    .build = allgather_recursive_doubling,
};

/* Writes a matrix of blocks to `target` column by column, in as few copies as its shape allows. */
static void transpose(mv2_builder_t *plan, mv2_span_t target, mv2_span_t source, uint64_t rows,
                      uint64_t columns)
{
    const uint64_t block = source.length / (rows * columns);
    const uint64_t lines = mv2_min(rows, columns);
    const uint64_t along_target = rows <= columns ? rows * block : block;
    const uint64_t along_source = rows <= columns ? block : columns * block;
    const uint64_t across_target = rows <= columns ? block : rows * block;
    const uint64_t across_source = rows <= columns ? columns * block : block;

    for (uint64_t line = 0; line < lines; line++) {
        mv2_copy_strided(
            plan,
            (mv2_pieces_t){mv2_part(target, line * across_target, block), (int64_t)along_target},
            (mv2_pieces_t){mv2_part(source, line * across_source, block), (int64_t)along_source},
            mv2_max(rows, columns));
    }
}

/* With virtual ranks dealt over the nodes, the early, small rounds are the ones that cross the
 * network. */
static void allgather_recursive_doubling_cyclic(mv2_builder_t *plan, const mv2_stage_t *stage,
                                                const mv2_call_t *call)
{
    const mv2_rank_t nodes = stage->topology->nodes;
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_dealt(&stage->group, nodes);
    const mv2_parts_t by_rank = mv2_parts_packed(&call->dst, vranks.count);
    const mv2_parts_t by_vrank = mv2_parts_in(by_rank, mv2_scratch(plan, by_rank.whole.length));

    mv2_doubling_allgather(plan, &vranks, &by_vrank, mv2_src(call));
    transpose(plan, by_rank.whole, by_vrank.whole, vranks.count / nodes, nodes);
}

const mv2_algorithm_t mv2_allgather_recursive_doubling_cyclic_row = {
    .name = "recursive_doubling_cyclic",
    .roles = MV2_ROLE_FLAT,
    .needs = MV2_NEEDS_BLOCKED | MV2_NEEDS_EQUAL_NODES,
    .substitute = "recursive_doubling",
    .summary = "recursive doubling with the late, large rounds inside the nodes",
    .cost = "log p alpha + (p-1) n beta",
    .build = allgather_recursive_doubling_cyclic,
};

/* The bytes in this member's block and the `count` - 1 that follow it round the group. */
static uint64_t bytes_ahead(const mv2_parts_t *parts, const mv2_group_t *group, mv2_rank_t count)
{
    const mv2_rank_t before_end = (mv2_rank_t)mv2_min(count, group->size - group->rank);
    return mv2_parts_run(parts, group->rank, before_end).length +
           mv2_parts_run(parts, 0, count - before_end).length;
}

/* `held` starts with this member's block, and the number of blocks in it doubles each round. */
static void allgather_bruck(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_parts_t parts = mv2_parts_packed(&call->dst, group->size);
    mv2_span_t held = mv2_scratch(plan, parts.whole.length);

    mv2_copy(plan, mv2_part(held, 0, mv2_src(call).length), mv2_src(call));
    for (mv2_rank_t have = 1; have < group->size; have *= 2) {
        const mv2_rank_t more = (mv2_rank_t)mv2_min(have, group->size - have);
        const uint64_t filled = bytes_ahead(&parts, group, have);
        mv2_send(plan, group, mv2_rank_behind(group, have),
                 mv2_part(held, 0, bytes_ahead(&parts, group, more)));
        mv2_recv(plan, group, mv2_rank_ahead(group, have),
                 mv2_part(held, filled, bytes_ahead(&parts, group, have + more) - filled));
        mv2_wait(plan);
    }
    const mv2_rank_t before_end = group->size - group->rank;
    unpack(plan, call, group->rank, before_end,
           mv2_cut_front(&held, bytes_ahead(&parts, group, before_end)));
    unpack(plan, call, 0, group->rank, held);
}

const mv2_algorithm_t mv2_allgather_bruck_row = {
    .name = "bruck",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "append what the rank 2^i ahead holds, then rotate",
    .cost = "log p alpha + (p-1) n beta",
    .build = allgather_bruck,
};

const mv2_algorithm_t mv2_allgatherv_bruck_row = {
    .name = "bruck",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .summary = "append what the rank 2^i ahead holds, then unpack",
    .cost = "log p alpha + (p-1) n beta",
    .build = allgather_bruck,
};

static void allgather_circulant(mv2_builder_t *plan, const mv2_stage_t *stage,
                                const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_parts_t parts = packed_room(plan, call, group->size);
    mv2_copy(plan, mv2_parts_run(&parts, group->rank, 1), mv2_src(call));
    mv2_circulant_allgather(plan, group, stage->radix, &parts);
    unpack(plan, call, 0, group->size, parts.whole);
}

const mv2_algorithm_t mv2_allgather_circulant_row = {
    .name = "circulant",
    .roles = MV2_ROLE_FLAT | MV2_ROLE_LEADERS,
    .radix = 2,
    .summary = "arcs of blocks grow k-fold each round, in place",
    .cost = "log_k p alpha + (p-1) n beta",
    .build = allgather_circulant,
};

/* Only the blocks are broadcast, so that the gaps between them stay as they are. */
static void allgather_gather_bcast(mv2_builder_t *plan, const mv2_stage_t *stage,
                                   const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    const mv2_span_t all = packed_room(plan, call, group->size).whole;
    const mv2_tree_t tree = mv2_rooted_tree(group, 0, MV2_BINOMIAL);

    if (group->rank == 0) {
        mv2_span_t rest = all;
        const mv2_span_t own = mv2_cut_front(&rest, mv2_src(call).length);
        for (mv2_rank_t peer = 1; peer < group->size; peer++) {
            mv2_recv(plan, group, peer, mv2_cut_front(&rest, mv2_dst_block(call, peer).length));
        }
        mv2_copy(plan, own, mv2_src(call));
    } else {
        mv2_send(plan, group, 0, mv2_src(call));
    }
    mv2_wait(plan);
    mv2_tree_bcast(plan, &tree, all);
    unpack(plan, call, 0, group->size, all);
}

const mv2_algorithm_t mv2_allgatherv_gatherv_bcast_row = {
    .name = "gatherv_bcast",
    .roles = MV2_ROLE_FLAT,
    .summary = "gather at rank 0, then a binomial bcast",
    .cost = "(1 + log p)(alpha + p n beta)",
    .build = allgather_gather_bcast,
};
