#include "core/keys/pairing.h"

#include "base/hash.h"
#include "base/numbers.h"

void mv2_ledger_init(mv2_ledger_t *ledger)
{
    *ledger = (mv2_ledger_t){0};
    ucs_list_head_init(&ledger->candidates);
    ucs_list_head_init(&ledger->agreed);
}

void mv2_ledger_add(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, mv2_team_id_t id)
{
    *candidate = (mv2_team_candidate_t){.id = id};
    if (id.agreed) {
        ucs_list_add_tail(&ledger->agreed, &candidate->link);
        return;
    }
    candidate->created_as = ++ledger->census.created;
    ledger->census.id_sum += mv2_hash(0, id.value);
    ucs_list_add_head(&ledger->candidates, &candidate->link);
}

void mv2_ledger_remove(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate)
{
    if (candidate->used && !candidate->paired) {
        ledger->orphaned = mv2_max(ledger->orphaned, candidate->created_as);
    }
    ucs_list_del(&candidate->link);
}

static mv2_pairing_t pair(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate,
                          const mv2_announcement_t *announcement)
{
    if (candidate->id.agreed) {
        ucs_list_del(&candidate->link);
        ucs_list_head_init(&candidate->link);
    } else {
        /* From now on the census counts it under rank 0's id. */
        ledger->census.id_sum += mv2_hash(0, announcement->id) - mv2_hash(0, candidate->id.value);
    }
    ledger->latest = candidate;
    candidate->announcement = *announcement;
    candidate->paired = true;
    return MV2_PAIRED;
}

void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, uint64_t key)
{
    pair(ledger, candidate,
         &(mv2_announcement_t){key, candidate->id.value, candidate->created_as, ledger->census});
}

/* Whether a team with the announced id was given the id of `by_order`: the two are swapped. */
static bool mirrors_a_guess(mv2_ledger_t *ledger, const mv2_team_candidate_t *by_order,
                            const mv2_announcement_t *announcement)
{
    mv2_team_candidate_t *earlier;
    ucs_list_for_each (earlier, &ledger->candidates, link) {
        if (earlier->paired && earlier->id.value == announcement->id &&
            earlier->announcement.id == by_order->id.value) {
            return true;
        }
    }
    return false;
}

static bool is_used(const mv2_team_candidate_t *candidate)
{
    return candidate != NULL && candidate->used;
}

/* Of several teams with one id, that in the announced place, or else the oldest in use. */
static void find_candidates(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                            mv2_team_candidate_t **by_id, mv2_team_candidate_t **by_order)
{
    mv2_team_candidate_t *candidate;
    ucs_list_for_each (candidate, &ledger->candidates, link) {
        const bool has_id = !candidate->paired && candidate->id.value == announcement->id;
        if (has_id && (candidate->used || !is_used(*by_id))) {
            *by_id = candidate;
        }
        if (!candidate->paired && candidate->created_as == announcement->created_as) {
            *by_order = candidate;
            if (has_id) {
                *by_id = candidate;
                return;
            }
        }
    }
}

static mv2_pairing_t pair_by_agreed_id(mv2_ledger_t *ledger, const mv2_announcement_t *announcement)
{
    mv2_team_candidate_t *candidate;
    ucs_list_for_each (candidate, &ledger->agreed, link) {
        if (candidate->used && candidate->id.value == announcement->id) {
            return pair(ledger, candidate, announcement);
        }
    }
    return MV2_NOT_YET;
}

mv2_pairing_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool conclude)
{
    if (announcement->created_as == 0) {
        return pair_by_agreed_id(ledger, announcement);
    }
    const mv2_census_t *ours = &ledger->census;
    const mv2_census_t *theirs = &announcement->census;
    mv2_team_candidate_t *by_id = NULL;
    mv2_team_candidate_t *by_order = NULL;
    find_candidates(ledger, announcement, &by_id, &by_order);

    /* It may be for a team that has timed out and gone, and not for the heir to its id. */
    if (announcement->created_as <= ledger->orphaned && by_order == NULL) {
        return MV2_NOT_YET;
    }
    const bool certain = by_id != NULL && by_id == by_order;
    /* Creation is collective, so this rank will catch up. */
    if (!certain && ours->created < theirs->created) {
        return MV2_NOT_YET;
    }
    const bool other_ids =
        by_id == NULL || (ours->created == theirs->created && ours->id_sum != theirs->id_sum);
    if (certain || !other_ids || by_order == NULL) {
        return is_used(by_id) ? pair(ledger, by_id, announcement) : MV2_NOT_YET;
    }
    mv2_team_candidate_t *chosen = by_order->used ? by_order : by_id;
    if (!is_used(chosen)) {
        return MV2_NOT_YET;
    }
    if (chosen == by_order && mirrors_a_guess(ledger, by_order, announcement)) {
        return MV2_AMBIGUOUS;
    }
    return conclude ? pair(ledger, chosen, announcement) : MV2_IDS_DIFFER;
}
