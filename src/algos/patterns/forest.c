#include "algos/patterns/forest.h"

#include "base/numbers.h"

typedef struct {
    const mv2_virtual_ranks_t *vranks;
    mv2_rank_t size, shift;
} heap_t;

static mv2_rank_t member_at(const heap_t *heap, mv2_rank_t place)
{
    return mv2_vrank_member(heap->vranks, 1 + (place + heap->shift) % heap->size);
}

mv2_branch_t mv2_forest_branch(const mv2_virtual_ranks_t *vranks, uint32_t radix, uint32_t tree)
{
    const uint32_t degree = mv2_forest_size(radix);
    const mv2_rank_t size = vranks->count - 1;
    const heap_t heap = {vranks, size, tree % degree * size / degree};
    if (size == 0) {
        return (mv2_branch_t){0};
    }
    if (vranks->own == 0) {
        return (mv2_branch_t){.child_count = 1, .children = {member_at(&heap, 0)}};
    }
    const mv2_rank_t place = (vranks->own - 1 + size - heap.shift) % size;
    mv2_branch_t branch = {
        .has_parent = true,
        .parent = place > 0 ? member_at(&heap, (place - 1) / degree) : vranks->origin,
    };
    const uint64_t end = mv2_min(degree * (place + 1) + 1, size);
    for (mv2_rank_t child = degree * place + 1; child < end; child++) {
        branch.children[branch.child_count++] = member_at(&heap, child);
    }
    return branch;
}
