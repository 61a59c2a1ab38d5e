/* For stages inside a node that cross once into each of its NUMA domains. One rank of a domain, its
 * head, deals with the root; the root is its own domain's head. With one domain they are `shmem`.
 * Ranks here are the team's. */
#ifndef MV2_ALGOS_HIERARCHY_NUMA_DOMAINS_H
#define MV2_ALGOS_HIERARCHY_NUMA_DOMAINS_H

#include "algos/hierarchy/stage.h"

typedef struct mv2_numa_domains {
    const mv2_stage_t *stage;
    mv2_group_t team;
    mv2_rank_t root; /* in the team */
} mv2_numa_domains_t;

mv2_numa_domains_t mv2_numa_domains_of(const mv2_stage_t *stage, const mv2_call_t *call);

/* The stage's members in the domain of `rank`. A bcast may have left the node's leader out. */
mv2_group_t mv2_numa_domain_of(const mv2_numa_domains_t *node, mv2_rank_t rank);

mv2_rank_t mv2_numa_head_for(const mv2_numa_domains_t *node, mv2_rank_t rank);

/* Its head, or for a head the root. */
mv2_rank_t mv2_numa_parent_of(const mv2_numa_domains_t *node, mv2_rank_t rank);

/* Whether it is a head, and not the root. */
bool mv2_numa_is_other_head(const mv2_numa_domains_t *node, mv2_rank_t rank);

#endif
