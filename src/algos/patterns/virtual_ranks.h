/* A group's members, renumbered so that a pattern can be written once. The new numbers are virtual
 * ranks, `vrank` for short, and go from 0 to count - 1. */
#ifndef MV2_ALGOS_PATTERNS_VIRTUAL_RANKS_H
#define MV2_ALGOS_PATTERNS_VIRTUAL_RANKS_H

#include "plan/builder.h"

typedef struct mv2_virtual_ranks {
    const mv2_group_t *group;
    mv2_rank_t own, count;
    mv2_rank_t origin;   /* the member with virtual rank 0 */
    mv2_rank_t pairs;    /* this many virtual ranks stand for two members each */
    mv2_rank_t nodes;    /* if set, they are dealt in turn to this many equal runs of members */
    bool mirrored;       /* virtual ranks have their bits reversed */
    bool origin_has_all; /* as a bcast's root has: messages to virtual rank 0 are dropped */
} mv2_virtual_ranks_t;

/* The members in order, from `origin` on. */
mv2_virtual_ranks_t mv2_virtual_ranks_from(const mv2_group_t *group, mv2_rank_t origin);

/* The same, where `origin` has all the data and must not be sent any. */
mv2_virtual_ranks_t mv2_virtual_ranks_fed_by(const mv2_group_t *group, mv2_rank_t origin);

/* Neighbouring virtual ranks lie on different nodes. The `nodes` are equal runs of members. */
mv2_virtual_ranks_t mv2_virtual_ranks_dealt(const mv2_group_t *group, mv2_rank_t nodes);

/* The largest power of two of virtual ranks. The first members from `origin` on share theirs in
 * pairs: one keeps it, and the next is folded away. */
mv2_virtual_ranks_t mv2_virtual_ranks_folded(const mv2_group_t *group, mv2_rank_t origin);

/* `vrank` with its bits in reverse order, among a power of two of virtual ranks. */
mv2_rank_t mv2_reverse_bits(mv2_rank_t vrank, mv2_rank_t count);

/* Folded virtual ranks, renumbered so that the farthest of them are the nearest members. */
mv2_virtual_ranks_t mv2_virtual_ranks_mirrored(mv2_virtual_ranks_t vranks);

mv2_rank_t mv2_vrank_member(const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank);
void mv2_vrank_send(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                    mv2_span_t source);
void mv2_vrank_recv(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                    mv2_span_t target);

/* Combines in the members' order, whatever the virtual ranks' is. */
void mv2_vrank_recv_reduce(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                           mv2_span_t target, mv2_span_t own);

bool mv2_shares_vrank(const mv2_virtual_ranks_t *vranks);
bool mv2_is_folded_away(const mv2_virtual_ranks_t *vranks);

/* A pair's vectors are combined in the `target` of the one who keeps the virtual rank. Returns
 * where this virtual rank's vector now is. */
mv2_span_t mv2_fold(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_span_t target,
                    mv2_span_t own);

/* The `result` of a pair's virtual rank goes to the `result` of the one who was folded away. */
void mv2_unfold(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_span_t result);

#endif
