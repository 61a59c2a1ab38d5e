/* Halving with the canonical bracketing (see algos/registry.h), for any number of members.
 *
 * That bracketing splits the members into tiers, one for each bit of their number: 4, 2 and 1 of 7.
 * Each tier halves the vector among its own members, the nearest partner first. Then, from the
 * smallest tier on, each adds its sum to the next larger, so the first ends up with the result. A
 * member has a message for each of the larger tier's virtual ranks that its part covers. */
#ifndef MV2_ALGOS_PATTERNS_TIERS_H
#define MV2_ALGOS_PATTERNS_TIERS_H

#include "algos/patterns/parts.h"
#include "algos/patterns/runs.h"

typedef struct mv2_tiers {
    const mv2_group_t *group;
    mv2_rank_run_t own; /* this member's tier */
    mv2_rank_t vrank;
    mv2_parts_t parts; /* in the room to work in, one for each virtual rank of the first tier */
} mv2_tiers_t;

/* Virtual ranks are mirrored, so that the nearest members swap the longest runs of parts. */
mv2_rank_t mv2_tier_member(mv2_rank_run_t tier, mv2_rank_t vrank);

mv2_tiers_t mv2_tiers_of(const mv2_group_t *group, mv2_parts_t parts);

/* The size of the first tier. */
mv2_rank_t mv2_tier_part_count(const mv2_group_t *group);

/* Where in `buffer` the parts lie of this member's run of `width`, or of the run next to it. */
mv2_span_t mv2_tier_own_parts(const mv2_tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width);
mv2_span_t mv2_tier_partner_parts(const mv2_tiers_t *tiers, mv2_span_t buffer, mv2_rank_t width);

bool mv2_has_smaller_tier(const mv2_tiers_t *tiers);

/* The member of the next smaller tier whose part covers this one's. */
mv2_rank_t mv2_tier_member_below(const mv2_tiers_t *tiers);

/* Sends or receives this member's part, in a piece for each member of the next larger tier that it
 * covers, and waits. */
void mv2_link_to_larger_tier(mv2_builder_t *plan, const mv2_tiers_t *tiers,
                             mv2_send_or_recv_t *transfer, mv2_span_t buffer);

/* Leaves each virtual rank of the first tier with its part of the result. */
void mv2_reduce_tiers(mv2_builder_t *plan, const mv2_tiers_t *tiers, mv2_span_t input);

#endif
