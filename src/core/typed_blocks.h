/* The sides of a w-collective. One whose blocks are all contiguous is a v-collective's, in bytes.
 * Otherwise its blocks follow one another in one packed stream, and a list of them is its layout.
 */
#ifndef MV2_CORE_TYPED_BLOCKS_H
#define MV2_CORE_TYPED_BLOCKS_H

#include "core/mv2.h"
#include "engine/run_state.h"

static inline bool mv2_is_listed(const mv2_typed_block_t *blocks, uint32_t count)
{
    uint32_t index = 0;
    while (index < count && blocks[index].layout == NULL) {
        index++;
    }
    return index < count;
}

/* Gives the run its layouts, if it needs any. They lie in `*room`, which is then from the engine's
 * scratch space, and otherwise NULL. False if memory is short. */
bool mv2_list_typed_blocks(const mv2_arguments_t *arguments, const mv2_request_t *request,
                           mv2_rank_t ranks, mv2_run_t *run, char **room);

#endif
