#include "algos/patterns/doubling.h"
#include "algos/hierarchy/stage.h"
#include "algos/patterns/parts.h"
#include "algos/patterns/virtual_ranks.h"

/* Gathers the whole matrix of blocks, and keeps one column. */
static void alltoall_recursive_doubling(mv2_builder_t *plan, const mv2_stage_t *stage,
                                        const mv2_call_t *call)
{
    const mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(&stage->group, 0);
    const uint64_t block = mv2_src(call).length;
    const mv2_span_t row = mv2_block_run(&call->src, 0, vranks.count);
    const mv2_parts_t rows = {.whole = mv2_scratch_pieces(plan, vranks.count, row.length),
                              .share = row.length};

    mv2_doubling_allgather(plan, &vranks, &rows, row);
    mv2_copy_strided(
        plan, (mv2_pieces_t){mv2_dst(call), (int64_t)block},
        (mv2_pieces_t){mv2_part(rows.whole, vranks.own * block, block), (int64_t)row.length},
        vranks.count);
}

const mv2_algorithm_t mv2_alltoall_recursive_doubling_row = {
    .name = "recursive_doubling",
    .roles = MV2_ROLE_FLAT,
    .summary = "allgather all send buffers, and keep one column",
    .cost = "log p alpha + p (p-1) n beta",
    .build = alltoall_recursive_doubling,
};
