#include "ucc_tl/pairing.h"

#include "base/hash.h"

/* What a candidate adds to the census. Once paired, it goes by rank 0's id. */
static uint64_t weight(const mv2_candidate_t *candidate)
{
    const uint32_t id = candidate->paired ? candidate->announcement.id : candidate->id;
    return candidate->retired ? 0 : mv2_hash(0, id);
}

void mv2_ledger_init(mv2_ledger_t *ledger, uint32_t created, uint32_t used)
{
    *ledger = (mv2_ledger_t){.census.created = created, .used = used};
    ucs_list_head_init(&ledger->candidates);
}

void mv2_ledger_add(mv2_ledger_t *ledger, mv2_candidate_t *candidate, uint32_t id)
{
    *candidate = (mv2_candidate_t){.id = id, .created_as = ++ledger->census.created};
    ledger->census.live++;
    ledger->census.id_sum += weight(candidate);
    ucs_list_add_head(&ledger->candidates, &candidate->link);
}

void mv2_ledger_use(mv2_ledger_t *ledger, mv2_candidate_t *candidate)
{
    candidate->used_as = ++ledger->used;
}

void mv2_ledger_retire(mv2_ledger_t *ledger, mv2_candidate_t *candidate)
{
    ledger->census.live--;
    ledger->census.id_sum -= weight(candidate);
    candidate->retired = true;
}

void mv2_ledger_remove(mv2_candidate_t *candidate)
{
    ucs_list_del(&candidate->link);
}

static mv2_verdict_t pair(mv2_ledger_t *ledger, mv2_candidate_t *candidate,
                          const mv2_announcement_t *announcement)
{
    ledger->census.id_sum -= weight(candidate);
    candidate->announcement = *announcement;
    candidate->paired = true;
    ledger->census.id_sum += weight(candidate);
    return MV2_PAIRED;
}

void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_candidate_t *candidate, uint64_t key)
{
    pair(ledger, candidate,
         &(mv2_announcement_t){key, ledger->census, candidate->id, candidate->created_as,
                               candidate->used_as});
}

/* Whether a live team with the announced id was given the id of `by_order`: the two are swapped. */
static bool mirrors_a_guess(mv2_ledger_t *ledger, const mv2_candidate_t *by_order,
                            const mv2_announcement_t *announcement)
{
    mv2_candidate_t *earlier;
    ucs_list_for_each (earlier, &ledger->candidates, link) {
        if (earlier->paired && !earlier->retired && earlier->id == announcement->id &&
            earlier->announcement.id == by_order->id) {
            return true;
        }
    }
    return false;
}

/* One team has the announced id, and another its place in the order. NULL if it is too early. */
static mv2_candidate_t *break_tie(const mv2_ledger_t *ledger, mv2_candidate_t *by_id,
                                  mv2_candidate_t *by_order, const mv2_announcement_t *announcement)
{
    const mv2_census_t *theirs = &announcement->census;
    if (ledger->census.created == theirs->created && ledger->census.live == theirs->live) {
        return ledger->census.id_sum == theirs->id_sum ? by_id : by_order;
    }
    /* The censuses are of different moments. Ranks nearly always use teams in the same order. */
    if (by_order->used_as == announcement->used_as) {
        return by_order;
    }
    return ledger->used >= announcement->used_as ? by_id : NULL;
}

mv2_verdict_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool trust_order)
{
    mv2_candidate_t *by_id = NULL;
    mv2_candidate_t *by_order = NULL;
    mv2_candidate_t *candidate;
    ucs_list_for_each (candidate, &ledger->candidates, link) {
        if (!candidate->paired && candidate->id == announcement->id) {
            by_id = candidate;
        }
        if (!candidate->paired && candidate->created_as == announcement->created_as) {
            by_order = candidate;
        }
        if (by_id != NULL && by_id == by_order) {
            return pair(ledger, by_id, announcement);
        }
    }
    /* Creation is collective, so this rank will catch up. */
    if ((int32_t)(ledger->census.created - announcement->census.created) < 0) {
        return MV2_NOT_YET;
    }
    mv2_candidate_t *chosen = by_id != NULL ? by_id : by_order;
    if (by_id != NULL && by_order != NULL) {
        chosen = break_tie(ledger, by_id, by_order, announcement);
    }
    if (chosen == NULL || (chosen == by_order && chosen->used_as == 0)) {
        return MV2_NOT_YET;
    }
    if (chosen == by_order && mirrors_a_guess(ledger, by_order, announcement)) {
        return MV2_AMBIGUOUS;
    }
    return chosen == by_id || trust_order ? pair(ledger, chosen, announcement) : MV2_BY_ORDER;
}
