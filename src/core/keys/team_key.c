#include "core/keys/team_key.h"

#include <stdlib.h>

#include "base/clock.h"
#include "core/keys/pairing.h"
#include "core/keys/relay.h"

/* How long ids must seem to differ, with no team being created, before that is believed. */
#define TWIN_PATIENCE MV2_SECOND

/* An announcement on its way in, or waiting for its team. */
typedef struct arrival {
    mv2_relay_t *relay; /* NULL once it has come */
    mv2_announcement_t announcement;
    struct arrival *next;
    uint64_t doubted_since, doubted_at_count;
} arrival_t;

/* One for each list of members. It outlives its teams if it has a census: ranks free them at
 * different times, yet must count them alike. It also does while announcements for teams yet to
 * come could be lost. */
typedef struct mv2_key_channel {
    uint64_t digest;
    struct mv2_key_channel *next;
    mv2_ledger_t ledger;
    arrival_t *incoming;
    arrival_t *unpaired; /* the oldest first */
    uint32_t teams;
    bool ids_differ; /* as has been concluded before */
} channel_t;

typedef struct mv2_key_search {
    mv2_team_t *team;
    channel_t *channel;
    mv2_team_candidate_t candidate;
    mv2_relay_t *outgoing;
} search_t;

/* What points to the channel, or would. */
static channel_t **place_of(mv2_context_t *context, uint64_t digest)
{
    channel_t **place = &context->key_channels[digest % MV2_KEY_CHANNEL_BUCKETS];
    while (*place != NULL && (*place)->digest != digest) {
        place = &(*place)->next;
    }
    return place;
}

/* NULL if memory is short. */
static channel_t *channel_of(const mv2_team_t *team)
{
    channel_t **place = place_of(team->context, team->members->digest);
    if (*place == NULL && (*place = malloc(sizeof **place)) != NULL) {
        **place = (channel_t){.digest = team->members->digest};
        mv2_ledger_init(&(*place)->ledger);
    }
    return *place;
}

mv2_status_t mv2_team_expect_key(mv2_team_t *team, mv2_team_id_t id)
{
    mv2_status_t status = MV2_OK;

    mv2_lock(team->context);
    channel_t *channel = channel_of(team);
    search_t *search = channel != NULL ? malloc(sizeof *search) : NULL;
    if (search == NULL) {
        status = mv2_context_fail(team->context, MV2_NO_MEMORY, "creating a team", "out of memory");
    } else {
        *search = (search_t){.team = team, .channel = channel};
        channel->teams++;
        mv2_ledger_add(&channel->ledger, &search->candidate, id);
        team->key_search = search;
        team->name = id.agreed ? id.value : search->candidate.created_as;
    }
    mv2_unlock(team->context);
    return status;
}

static bool has_waited_for_twins(const channel_t *channel, arrival_t *arrival)
{
    const uint64_t now = mv2_nanoseconds();
    if (arrival->doubted_at_count != channel->ledger.census.created) {
        arrival->doubted_at_count = channel->ledger.census.created;
        arrival->doubted_since = now;
    }
    return now - arrival->doubted_since >= TWIN_PATIENCE;
}

/* At once, whichever team's call has paired it: teams with one id must not overtake each other. */
static void start_passing_on(mv2_team_candidate_t *candidate)
{
    search_t *search = ucs_container_of(candidate, search_t, candidate);
    search->outgoing = mv2_relay_start(search->team, true, &candidate->announcement,
                                       sizeof candidate->announcement);
}

/* True if the announcement has found its team, which need not be this one. */
static bool try_to_pair(const mv2_team_t *team, channel_t *channel, arrival_t *arrival)
{
    mv2_pairing_t verdict =
        mv2_ledger_pair(&channel->ledger, &arrival->announcement, channel->ids_differ);
    if (verdict == MV2_IDS_DIFFER && has_waited_for_twins(channel, arrival)) {
        channel->ids_differ = true;
        verdict = mv2_ledger_pair(&channel->ledger, &arrival->announcement, true);
    }
    if (verdict == MV2_AMBIGUOUS) {
        mv2_fail(&team->context->engine.failure,
                 "cannot tell apart two teams with the same members: ranks 0 and %u have their ids "
                 "the other way round; finish creating both before using either",
                 team->members->rank);
    }
    if (verdict == MV2_PAIRED) {
        start_passing_on(channel->ledger.latest);
    }
    return verdict == MV2_PAIRED;
}

static arrival_t *start_listening(mv2_team_t *team)
{
    arrival_t *arrival = calloc(1, sizeof *arrival);
    if (arrival == NULL) {
        mv2_fail(&team->context->engine.failure, "cannot set a team up: out of memory");
        return NULL;
    }
    arrival->relay =
        mv2_relay_start(team, false, &arrival->announcement, sizeof arrival->announcement);
    if (arrival->relay == NULL) {
        free(arrival);
        return NULL;
    }
    return arrival;
}

/* Announcements come in rank 0's order of use, so any team may receive another's. True if one more
 * has come. */
static bool look_for_announcement(const search_t *search)
{
    channel_t *channel = search->channel;
    arrival_t **place = &channel->unpaired;
    for (arrival_t *arrival = *place; arrival != NULL; arrival = *place) {
        if (try_to_pair(search->team, channel, arrival)) {
            *place = arrival->next;
            free(arrival);
        } else {
            place = &arrival->next;
        }
    }
    if (search->candidate.paired) {
        return false;
    }
    if (channel->incoming == NULL) {
        channel->incoming = start_listening(search->team);
    }
    if (channel->incoming == NULL || !mv2_relay_test(channel->incoming->relay)) {
        return false;
    }
    mv2_relay_free(channel->incoming->relay);
    *place = channel->incoming;
    channel->incoming = NULL;
    return true;
}

bool mv2_team_key_seek(mv2_team_t *team)
{
    search_t *search = team->key_search;
    mv2_team_candidate_t *candidate = &search->candidate;
    const bool is_first_use = !candidate->used;

    if (mv2_failed(&team->context->engine.failure)) {
        return false;
    }
    candidate->used = true;
    if (is_first_use && team->members->rank == 0) {
        mv2_ledger_announce(&search->channel->ledger, candidate, mv2_make_key(team->context));
        start_passing_on(candidate);
    }
    while (!candidate->paired && look_for_announcement(search)) {
    }
    if (search->outgoing == NULL || !mv2_relay_test(search->outgoing)) {
        return false;
    }
    mv2_relay_free(search->outgoing);
    search->outgoing = NULL;
    mv2_team_take_key(team, candidate->announcement.key);
    return true;
}

void mv2_team_key_describe(const mv2_team_t *team, mv2_stall_t *stall)
{
    const search_t *search = team->key_search;
    const channel_t *channel = search->channel;
    const mv2_relay_t *incoming = channel->incoming != NULL ? channel->incoming->relay : NULL;
    const mv2_relay_t *relay = search->candidate.paired ? search->outgoing : incoming;

    stall->run = relay != NULL ? &relay->run : NULL;
    stall->prelude = "the team's key has come from its rank 0";
    /* It may be among the announcements that have come, and then its sender may leave. */
    stall->peers_may_finish |= channel->unpaired != NULL;
}

static void destroy_channel(channel_t **place)
{
    channel_t *channel = *place;
    if (channel->incoming != NULL) {
        mv2_relay_free(channel->incoming->relay);
        free(channel->incoming);
    }
    while (channel->unpaired != NULL) {
        arrival_t *arrival = channel->unpaired;
        channel->unpaired = arrival->next;
        free(arrival);
    }
    *place = channel->next;
    free(channel);
}

void mv2_team_key_release(mv2_team_t *team)
{
    search_t *search = team->key_search;
    if (search == NULL) {
        return;
    }
    channel_t *channel = search->channel;
    mv2_relay_free(search->outgoing);
    mv2_ledger_remove(&channel->ledger, &search->candidate);
    free(search);
    if (--channel->teams == 0 && channel->incoming == NULL && channel->unpaired == NULL) {
        channel->ids_differ = false; /* Later teams may be twins. */
        if (channel->ledger.census.created == 0) {
            destroy_channel(place_of(team->context, channel->digest));
        }
    }
}

void mv2_key_channels_release(mv2_context_t *context)
{
    for (size_t index = 0; index < MV2_KEY_CHANNEL_BUCKETS; index++) {
        while (context->key_channels[index] != NULL) {
            destroy_channel(&context->key_channels[index]);
        }
    }
}
