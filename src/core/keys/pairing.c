#include "core/keys/pairing.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/numbers.h"

void mv2_ledger_init(mv2_ledger_t *ledger)
{
    *ledger = (mv2_ledger_t){0};
    ucs_list_head_init(&ledger->candidates);
    ucs_list_head_init(&ledger->agreed);
}

void mv2_ledger_release(mv2_ledger_t *ledger)
{
    free(ledger->ids);
}

static mv2_id_count_t *count_of(const mv2_ledger_t *ledger, uint64_t id)
{
    for (size_t index = ledger->id_count; index-- > 0;) {
        if (ledger->ids[index].id == id) {
            return &ledger->ids[index];
        }
    }
    return NULL;
}

static mv2_id_count_t *start_counting(mv2_ledger_t *ledger, uint64_t id)
{
    mv2_id_count_t *ids = reallocarray(ledger->ids, ledger->id_count + 1, sizeof *ids);
    if (ids == NULL) {
        return NULL;
    }
    ledger->ids = ids;
    ids[ledger->id_count] = (mv2_id_count_t){.id = id};
    return &ids[ledger->id_count++];
}

bool mv2_ledger_add(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, mv2_team_id_t id)
{
    *candidate = (mv2_team_candidate_t){.id = id};
    if (id.agreed) {
        ucs_list_add_tail(&ledger->agreed, &candidate->link);
        return true;
    }
    mv2_id_count_t *count = count_of(ledger, id.value);
    if (count == NULL && (count = start_counting(ledger, id.value)) == NULL) {
        return false;
    }
    ledger->census.created++;
    ledger->census.id_sum += mv2_hash(0, id.value);
    candidate->namesakes = count->teams++;
    candidate->census = ledger->census;
    ucs_list_add_head(&ledger->candidates, &candidate->link);
    return true;
}

void mv2_ledger_remove(mv2_team_candidate_t *candidate)
{
    ucs_list_del(&candidate->link);
}

static mv2_pairing_t pair(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate,
                          const mv2_announcement_t *announcement)
{
    if (candidate->id.agreed) {
        ucs_list_del(&candidate->link);
        ucs_list_head_init(&candidate->link);
    }
    ledger->latest = candidate;
    candidate->announcement = *announcement;
    candidate->paired = true;
    return MV2_PAIRED;
}

void mv2_ledger_announce(mv2_ledger_t *ledger, mv2_team_candidate_t *candidate, uint64_t key)
{
    pair(ledger, candidate,
         &(mv2_announcement_t){key, candidate->id.value, candidate->namesakes,
                               candidate->census.created, ledger->census});
}

bool mv2_ledger_lacks(const mv2_ledger_t *ledger, const mv2_announcement_t *announcement)
{
    const mv2_id_count_t *count = count_of(ledger, announcement->id);
    return announcement->place > 0 && (count == NULL || count->teams <= announcement->namesakes);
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

static mv2_team_candidate_t *find_named(mv2_ledger_t *ledger,
                                        const mv2_announcement_t *announcement)
{
    mv2_team_candidate_t *candidate;
    ucs_list_for_each (candidate, &ledger->candidates, link) {
        if (candidate->id.value == announcement->id &&
            candidate->namesakes == announcement->namesakes) {
            return candidate;
        }
    }
    return NULL;
}

static const mv2_team_candidate_t *find_placed(mv2_ledger_t *ledger, uint64_t place)
{
    mv2_team_candidate_t *candidate;
    ucs_list_for_each (candidate, &ledger->candidates, link) {
        if (candidate->census.created == place) {
            return candidate;
        }
    }
    return NULL;
}

/* This rank's census when it had created so many teams. NULL if that is not known. */
static const mv2_census_t *census_at(mv2_ledger_t *ledger, uint64_t created)
{
    if (created == ledger->census.created) {
        return &ledger->census;
    }
    const mv2_team_candidate_t *last = find_placed(ledger, created);
    return last != NULL ? &last->census : NULL;
}

static bool is_waiting(const mv2_team_candidate_t *candidate)
{
    return candidate != NULL && candidate->used && !candidate->paired;
}

/* Whether the announcement might mean another team than the one that it names, which may be NULL,
 * and a call is waiting for either. */
static bool is_ambiguous(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                         const mv2_team_candidate_t *named)
{
    const mv2_team_candidate_t *placed = find_placed(ledger, announcement->place);
    if (named == placed) {
        return false;
    }
    const mv2_census_t *ours = census_at(ledger, announcement->census.created);
    if (ours != NULL && ours->id_sum == announcement->census.id_sum) {
        ledger->alike = mv2_max(ledger->alike, ours->created);
    }
    return announcement->place > ledger->alike && (is_waiting(named) || is_waiting(placed));
}

mv2_pairing_t mv2_ledger_pair(mv2_ledger_t *ledger, const mv2_announcement_t *announcement,
                              bool threaded)
{
    if (announcement->place == 0) {
        return pair_by_agreed_id(ledger, announcement);
    }
    mv2_team_candidate_t *named = find_named(ledger, announcement);
    if (!threaded && is_ambiguous(ledger, announcement, named)) {
        return MV2_AMBIGUOUS;
    }
    if (named == NULL) {
        return mv2_ledger_lacks(ledger, announcement) ? MV2_NOT_YET : MV2_GONE;
    }
    return named->used ? pair(ledger, named, announcement) : MV2_NOT_YET;
}
