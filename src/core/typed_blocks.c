#include "core/typed_blocks.h"

bool mv2_list_typed_blocks(const mv2_arguments_t *arguments, const mv2_request_t *request,
                           mv2_rank_t ranks, mv2_run_t *run, char **room)
{
    const mv2_typed_block_t *const blocks[] = {arguments->src.blocks, arguments->dst.blocks};
    const mv2_extent_t *const extents[] = {request->src_blocks, request->dst_blocks};
    uint32_t counts[2];
    size_t bytes[2];

    for (mv2_buffer_t side = MV2_SRC; side <= MV2_DST; side++) {
        counts[side] = extents[side] != NULL ? mv2_block_count(request->graph, side, ranks) : 0;
        bytes[side] =
            mv2_is_listed(blocks[side], counts[side]) ? mv2_layout_list_bytes(counts[side]) : 0;
    }
    if (bytes[MV2_SRC] + bytes[MV2_DST] == 0) {
        return true;
    }
    char *next = *room = mv2_scratch_take(&run->engine->scratch, bytes[MV2_SRC] + bytes[MV2_DST]);
    for (mv2_buffer_t side = MV2_SRC; next != NULL && side <= MV2_DST; next += bytes[side++]) {
        if (bytes[side] == 0) {
            continue;
        }
        mv2_layout_t *list = mv2_layout_begin_list(next);
        for (uint32_t index = 0; index < counts[side]; index++) {
            mv2_layout_add_to_list(list, blocks[side][index].origin, extents[side][index].length,
                                   blocks[side][index].layout);
        }
        run->layouts[side] = list;
    }
    return *room != NULL;
}
