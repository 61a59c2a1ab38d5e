#include "algos/hierarchy/numa_domains.h"

mv2_numa_domains_t mv2_numa_domains_of(const mv2_stage_t *stage, const mv2_call_t *call)
{
    const mv2_group_t *group = &stage->group;
    return (mv2_numa_domains_t){stage,
                                mv2_team_group(stage->topology, mv2_member(group, group->rank)),
                                mv2_member(group, call->root)};
}

mv2_group_t mv2_numa_domain_of(const mv2_numa_domains_t *node, mv2_rank_t rank)
{
    const mv2_group_t all = mv2_node_group(mv2_domains(node->stage->topology), rank);
    return all.members[0] < mv2_member(&node->stage->group, 0)
               ? (mv2_group_t){all.rank - 1, all.size - 1, all.members + 1}
               : all;
}

mv2_rank_t mv2_numa_head_for(const mv2_numa_domains_t *node, mv2_rank_t rank)
{
    const mv2_rank_t *domain = mv2_domains(node->stage->topology)->node_of;
    return domain[rank] == domain[node->root] ? node->root
                                              : mv2_numa_domain_of(node, rank).members[0];
}

mv2_rank_t mv2_numa_parent_of(const mv2_numa_domains_t *node, mv2_rank_t rank)
{
    const mv2_rank_t head = mv2_numa_head_for(node, rank);
    return head == rank ? node->root : head;
}

bool mv2_numa_is_other_head(const mv2_numa_domains_t *node, mv2_rank_t rank)
{
    return rank != node->root && mv2_numa_head_for(node, rank) == rank;
}
