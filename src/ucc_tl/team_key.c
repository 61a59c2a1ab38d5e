#include "ucc_tl/team_key.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

/* How long ids must seem to differ, with no team being created, before that is believed. */
#define TWIN_PATIENCE MV2_SECOND

/* An announcement on its way in, or waiting for its team. */
typedef struct arrival {
    mv2_relay_t *relay; /* NULL once it has come */
    mv2_announcement_t announcement;
    struct arrival *next;
    uint64_t doubted_since, doubted_at_count;
} arrival_t;

/* Outlives its teams if it has a census: ranks free them at different times, yet must count them
 * alike. It also does while announcements for teams yet to come could be lost. */
typedef struct mv2_key_channel {
    uint64_t digest;
    struct mv2_key_channel *next;
    mv2_ledger_t ledger;
    arrival_t *incoming;
    arrival_t *unpaired; /* the oldest first */
    uint32_t teams;
    bool ids_differ; /* as has been concluded before */
} channel_t;

/* What points to the channel, or would. */
static channel_t **place_of(mv2_key_channels_t *channels, uint64_t digest)
{
    channel_t **place = &channels->buckets[digest % MV2_KEY_CHANNEL_BUCKETS];
    while (*place != NULL && (*place)->digest != digest) {
        place = &(*place)->next;
    }
    return place;
}

bool mv2_team_key_init(mv2_team_key_t *key, mv2_key_channels_t *channels, mv2_team_t *team,
                       mv2_team_id_t id)
{
    channel_t **place = place_of(channels, mv2_team_digest(team));
    if (*place == NULL) {
        if ((*place = malloc(sizeof **place)) == NULL) {
            return false;
        }
        **place = (channel_t){.digest = mv2_team_digest(team)};
        mv2_ledger_init(&(*place)->ledger);
    }
    key->team = team;
    key->channel = *place;
    key->channel->teams++;
    mv2_ledger_add(&key->channel->ledger, &key->candidate, id);
    mv2_team_set_name(team, id.agreed ? id.value : key->candidate.created_as);
    return true;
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
    mv2_team_key_t *key = ucs_container_of(candidate, mv2_team_key_t, candidate);
    key->outgoing =
        mv2_relay_start(key->team, true, &candidate->announcement, sizeof candidate->announcement);
}

/* True if the announcement has found its team. */
static bool try_to_pair(channel_t *channel, arrival_t *arrival, mv2_context_t *context,
                        mv2_rank_t rank)
{
    mv2_pairing_t verdict =
        mv2_ledger_pair(&channel->ledger, &arrival->announcement, channel->ids_differ);
    if (verdict == MV2_IDS_DIFFER && has_waited_for_twins(channel, arrival)) {
        channel->ids_differ = true;
        verdict = mv2_ledger_pair(&channel->ledger, &arrival->announcement, true);
    }
    if (verdict == MV2_AMBIGUOUS) {
        char cause[200];
        snprintf(cause, sizeof cause,
                 "cannot tell apart two teams with the same members: ranks 0 and %u have their ids "
                 "the other way round; finish creating both before using either",
                 rank);
        mv2_context_break(context, cause);
    }
    if (verdict == MV2_PAIRED) {
        start_passing_on(channel->ledger.latest);
    }
    return verdict == MV2_PAIRED;
}

static arrival_t *start_listening(mv2_team_t *team, mv2_context_t *context)
{
    arrival_t *arrival = calloc(1, sizeof *arrival);
    if (arrival == NULL) {
        mv2_context_break(context, "cannot set a team up: out of memory");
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
static bool look_for_announcement(const mv2_team_key_t *key, mv2_context_t *context,
                                  mv2_rank_t rank)
{
    channel_t *channel = key->channel;
    arrival_t **place = &channel->unpaired;
    for (arrival_t *arrival = *place; arrival != NULL; arrival = *place) {
        if (try_to_pair(channel, arrival, context, rank)) {
            *place = arrival->next;
            free(arrival);
        } else {
            place = &arrival->next;
        }
    }
    if (key->candidate.paired) {
        return false;
    }
    if (channel->incoming == NULL) {
        channel->incoming = start_listening(key->team, context);
    }
    if (channel->incoming == NULL || !mv2_relay_test(channel->incoming->relay)) {
        return false;
    }
    mv2_relay_free(channel->incoming->relay);
    *place = channel->incoming;
    channel->incoming = NULL;
    return true;
}

static void hand_over(mv2_team_key_t *key)
{
    mv2_team_set_key(key->team, key->candidate.announcement.key);
    key->is_set = true;
}

void mv2_team_key_seek(mv2_team_key_t *key, mv2_context_t *context, mv2_rank_t rank)
{
    mv2_team_candidate_t *candidate = &key->candidate;
    const bool is_first_use = !candidate->used;

    candidate->used = true;
    if (is_first_use && rank == 0) {
        mv2_ledger_announce(&key->channel->ledger, candidate, mv2_team_new_key(key->team));
        start_passing_on(candidate);
    }
    while (!candidate->paired && look_for_announcement(key, context, rank)) {
    }
    if (key->outgoing != NULL && mv2_relay_test(key->outgoing)) {
        mv2_relay_free(key->outgoing);
        key->outgoing = NULL;
        hand_over(key);
    }
}

void mv2_team_key_watch(const mv2_team_key_t *key, mv2_task_t *task)
{
    const channel_t *channel = key->channel;
    const mv2_relay_t *incoming = channel->incoming != NULL ? channel->incoming->relay : NULL;
    mv2_task_watch_relay(task, key->candidate.paired ? key->outgoing : incoming,
                         channel->unpaired != NULL);
}

void mv2_team_key_settle(mv2_team_key_t *key, uint64_t value)
{
    mv2_ledger_announce(&key->channel->ledger, &key->candidate, value);
    hand_over(key);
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

void mv2_team_key_release(mv2_team_key_t *key, mv2_key_channels_t *channels)
{
    channel_t *channel = key->channel;
    if (channel == NULL) {
        return;
    }
    mv2_relay_free(key->outgoing);
    mv2_ledger_remove(&channel->ledger, &key->candidate);
    if (--channel->teams == 0 && channel->incoming == NULL && channel->unpaired == NULL) {
        channel->ids_differ = false; /* Later teams may be twins. */
        if (channel->ledger.census.created == 0) {
            destroy_channel(place_of(channels, channel->digest));
        }
    }
}

void mv2_key_channels_release(mv2_key_channels_t *channels)
{
    for (size_t index = 0; index < MV2_KEY_CHANNEL_BUCKETS; index++) {
        while (channels->buckets[index] != NULL) {
            destroy_channel(&channels->buckets[index]);
        }
    }
}
