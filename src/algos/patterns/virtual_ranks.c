#include "algos/patterns/virtual_ranks.h"

#include "base/numbers.h"

mv2_virtual_ranks_t mv2_virtual_ranks_from(const mv2_group_t *group, mv2_rank_t origin)
{
    return (mv2_virtual_ranks_t){.group = group,
                                 .own = mv2_rank_behind(group, origin),
                                 .count = group->size,
                                 .origin = origin};
}

mv2_virtual_ranks_t mv2_virtual_ranks_fed_by(const mv2_group_t *group, mv2_rank_t origin)
{
    mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(group, origin);
    vranks.origin_has_all = true;
    return vranks;
}

mv2_virtual_ranks_t mv2_virtual_ranks_dealt(const mv2_group_t *group, mv2_rank_t nodes)
{
    const mv2_rank_t ppn = group->size / nodes;
    return (mv2_virtual_ranks_t){.group = group,
                                 .own = group->rank % ppn * nodes + group->rank / ppn,
                                 .count = group->size,
                                 .nodes = nodes};
}

mv2_virtual_ranks_t mv2_virtual_ranks_folded(const mv2_group_t *group, mv2_rank_t origin)
{
    mv2_virtual_ranks_t vranks = mv2_virtual_ranks_from(group, origin);
    vranks.count = mv2_floor_power_of_two(group->size);
    vranks.pairs = group->size - vranks.count;
    vranks.own = mv2_shares_vrank(&vranks) ? vranks.own / 2 : vranks.own - vranks.pairs;
    return vranks;
}

mv2_rank_t mv2_reverse_bits(mv2_rank_t vrank, mv2_rank_t count)
{
    mv2_rank_t reversed = 0;
    for (; count > 1; count /= 2, vrank /= 2) {
        reversed = 2 * reversed + vrank % 2;
    }
    return reversed;
}

mv2_virtual_ranks_t mv2_virtual_ranks_mirrored(mv2_virtual_ranks_t vranks)
{
    vranks.mirrored = true;
    vranks.own = mv2_reverse_bits(vranks.own, vranks.count);
    return vranks;
}

mv2_rank_t mv2_vrank_member(const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank)
{
    if (vranks->nodes > 0) {
        return vrank % vranks->nodes * (vranks->count / vranks->nodes) + vrank / vranks->nodes;
    }
    if (vranks->mirrored) {
        vrank = mv2_reverse_bits(vrank, vranks->count);
    }
    const mv2_rank_t place = vrank < vranks->pairs ? 2 * vrank : vrank + vranks->pairs;
    return (vranks->origin + place) % vranks->group->size;
}

void mv2_vrank_send(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                    mv2_span_t source)
{
    if (vrank != 0 || !vranks->origin_has_all) {
        mv2_send(plan, vranks->group, mv2_vrank_member(vranks, vrank), source);
    }
}

void mv2_vrank_recv(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                    mv2_span_t target)
{
    if (vranks->own != 0 || !vranks->origin_has_all) {
        mv2_recv(plan, vranks->group, mv2_vrank_member(vranks, vrank), target);
    }
}

void mv2_vrank_recv_reduce(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_rank_t vrank,
                           mv2_span_t target, mv2_span_t own)
{
    const mv2_rank_t peer = mv2_vrank_member(vranks, vrank);
    mv2_recv_reduce(plan, vranks->group, peer, target, own,
                    mv2_rank_order(vranks->group->rank, peer));
}

bool mv2_shares_vrank(const mv2_virtual_ranks_t *vranks)
{
    return mv2_rank_behind(vranks->group, vranks->origin) < 2 * vranks->pairs;
}

bool mv2_is_folded_away(const mv2_virtual_ranks_t *vranks)
{
    return mv2_shares_vrank(vranks) && mv2_rank_behind(vranks->group, vranks->origin) % 2 == 1;
}

mv2_span_t mv2_fold(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_span_t target,
                    mv2_span_t own)
{
    const mv2_group_t *group = vranks->group;
    if (!mv2_shares_vrank(vranks)) {
        return own;
    }
    if (mv2_is_folded_away(vranks)) {
        mv2_send(plan, group, mv2_rank_behind(group, 1), own);
    } else {
        mv2_recv_reduce(plan, group, mv2_rank_ahead(group, 1), target, own, MV2_OWN_FIRST);
    }
    mv2_wait(plan);
    return target;
}

void mv2_unfold(mv2_builder_t *plan, const mv2_virtual_ranks_t *vranks, mv2_span_t result)
{
    const mv2_group_t *group = vranks->group;
    if (mv2_is_folded_away(vranks)) {
        mv2_recv(plan, group, mv2_rank_behind(group, 1), result);
    } else if (mv2_shares_vrank(vranks)) {
        mv2_send(plan, group, mv2_rank_ahead(group, 1), result);
    }
}
