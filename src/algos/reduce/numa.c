#include "algos/reduce/numa.h"

#include "algos/hierarchy/numa_domains.h"

/* The root takes its own domain first, while the other heads are still at work on theirs. */
void mv2_reduce_numa(mv2_builder_t *plan, const mv2_stage_t *stage, const mv2_call_t *call)
{
    enum { NEIGHBOURS, HEADS, KINDS };
    const mv2_numa_domains_t node = mv2_numa_domains_of(stage, call);
    const mv2_group_t *group = &stage->group;
    const mv2_rank_t rank = node.team.rank;
    mv2_span_t partial = mv2_src(call);
    mv2_span_t room = mv2_dst(call);

    for (int kind = 0; kind < KINDS && mv2_numa_head_for(&node, rank) == rank; kind++) {
        for (mv2_rank_t index = 0; index < group->size; index++) {
            const mv2_rank_t child = mv2_member(group, index);
            if (child != rank && mv2_numa_parent_of(&node, child) == rank &&
                mv2_numa_is_other_head(&node, child) == (kind == HEADS)) {
                room = room.length > 0 ? room : mv2_scratch(plan, partial.length);
                mv2_recv_reduce(plan, group, index, room, partial, MV2_OWN_FIRST);
                mv2_wait(plan);
                partial = room;
            }
        }
    }
    if (rank == node.root) {
        mv2_copy(plan, room, partial);
    } else {
        mv2_send(plan, &node.team, mv2_numa_parent_of(&node, rank), partial);
    }
}

const mv2_algorithm_t mv2_reduce_numa_row = {
    .name = "numa",
    .roles = MV2_ROLE_INTRA,
    .summary = "combine in each NUMA domain, then at the leader",
    .cost = "2 alpha + (p/d + d) n beta",
    .build = mv2_reduce_numa,
};
