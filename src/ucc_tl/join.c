#include "ucc_tl/join.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "plan/builder.h"

/* How long ids must seem to differ, with no team being created, before that is believed. */
#define TWIN_PATIENCE MV2_SECOND

/* An announcement on its way in or out. */
struct mv2_relay {
    mv2_run_t run;
    mv2_announcement_t announcement;
    mv2_relay_t *next;
    uint64_t doubted_since, doubted_at_count;
};

static mv2_span_t announcement_span(void)
{
    return mv2_span(MV2_DST, 0, sizeof(mv2_announcement_t));
}

/* The tree is binomial among the leaders and flat in each node. */
static void write_listening(mv2_builder_t *plan, const mv2_group_t *node,
                            const mv2_group_t *leaders)
{
    if (node->rank != 0) {
        mv2_recv(plan, node, 0, announcement_span());
    } else if (leaders->rank != 0) {
        mv2_recv(plan, leaders, leaders->rank & (leaders->rank - 1), announcement_span());
    }
}

static void write_passing_on(mv2_builder_t *plan, const mv2_group_t *node,
                             const mv2_group_t *leaders)
{
    if (node->rank != 0) {
        return;
    }
    for (mv2_rank_t bit = 1; (leaders->rank & bit) == 0 && leaders->rank + bit < leaders->size;
         bit *= 2) {
        mv2_send(plan, leaders, leaders->rank + bit, announcement_span());
    }
    for (mv2_rank_t member = 1; member < node->size; member++) {
        mv2_send(plan, node, member, announcement_span());
    }
}

static bool build_plans(mv2_join_t *join)
{
    const mv2_group_t node = mv2_node_group(join->topology, join->rank);
    const mv2_group_t leaders = mv2_leader_group(join->topology, join->rank);
    mv2_builder_t plan = {0};
    const char *error = NULL;

    write_listening(&plan, &node, &leaders);
    join->listening = mv2_builder_finish(&plan, &error);
    write_passing_on(&plan, &node, &leaders);
    join->passing_on = mv2_builder_finish(&plan, &error);
    mv2_builder_release(&plan);
    return error == NULL || mv2_fail(&join->engine->failure, "cannot set a team up: %s", error);
}

static mv2_relay_t *start_relay(mv2_join_t *join, const mv2_plan_t *plan,
                                mv2_announcement_t announcement)
{
    mv2_relay_t *relay = malloc(sizeof *relay);
    if (relay == NULL) {
        mv2_fail(&join->engine->failure, "cannot set a team up: out of memory");
        return NULL;
    }
    *relay = (mv2_relay_t){.run = {.engine = join->engine,
                                   .plan = plan,
                                   .peers = join->peers,
                                   .buffers[MV2_DST] = (char *)&relay->announcement,
                                   .tag = join->tag,
                                   .cancellable = true},
                           .announcement = announcement};
    mv2_run_start(&relay->run, false);
    return relay;
}

static void drop_relay(mv2_relay_t *relay)
{
    if (relay != NULL) {
        mv2_run_abandon(&relay->run);
        free(relay);
    }
}

static bool has_waited_for_twins(const mv2_join_t *join, mv2_relay_t *relay)
{
    const uint64_t now = mv2_nanoseconds();
    if (relay->doubted_at_count != join->ledger.census.created) {
        relay->doubted_at_count = join->ledger.census.created;
        relay->doubted_since = now;
    }
    return now - relay->doubted_since >= TWIN_PATIENCE;
}

/* At once, whichever team's call has paired it: teams with one id must not overtake each other. */
static void start_passing_on(mv2_join_t *join, mv2_team_candidate_t *candidate)
{
    mv2_joiner_t *joiner = ucs_container_of(candidate, mv2_joiner_t, candidate);
    joiner->outgoing = start_relay(join, join->passing_on, candidate->announcement);
}

/* True if the announcement has found its team. */
static bool try_to_pair(mv2_join_t *join, mv2_relay_t *relay)
{
    mv2_pairing_t verdict = mv2_ledger_pair(&join->ledger, &relay->announcement, join->ids_differ);
    if (verdict == MV2_IDS_DIFFER && has_waited_for_twins(join, relay)) {
        join->ids_differ = true;
        verdict = mv2_ledger_pair(&join->ledger, &relay->announcement, true);
    }
    if (verdict == MV2_AMBIGUOUS) {
        mv2_fail(&join->engine->failure,
                 "cannot tell apart two teams with the same members: ranks 0 and %u have their ids "
                 "the other way round; finish creating both before using either",
                 join->rank);
    }
    if (verdict == MV2_PAIRED) {
        start_passing_on(join, join->ledger.latest);
    }
    return verdict == MV2_PAIRED;
}

/* Announcements come in rank 0's order of use, so any team may receive another's. */
static bool find_announcement(mv2_join_t *join, const mv2_team_candidate_t *candidate)
{
    bool moved = false;
    mv2_relay_t **place = &join->unpaired;
    for (mv2_relay_t *relay = *place; relay != NULL; relay = *place) {
        if (try_to_pair(join, relay)) {
            *place = relay->next;
            free(relay);
            moved = true;
        } else {
            place = &relay->next;
        }
    }
    if (candidate->paired) {
        return moved;
    }
    if (join->incoming == NULL) {
        join->incoming = start_relay(join, join->listening, (mv2_announcement_t){0});
    }
    if (join->incoming != NULL) {
        moved |= mv2_run_progress(&join->incoming->run);
        if (mv2_run_ended(&join->incoming->run)) {
            *place = join->incoming;
            join->incoming = NULL;
            moved = true;
        }
    }
    return moved;
}

static bool pass_on(mv2_joiner_t *joiner)
{
    if (!mv2_run_ended(&joiner->outgoing->run)) {
        return mv2_run_progress(&joiner->outgoing->run);
    }
    free(joiner->outgoing);
    joiner->outgoing = NULL;
    joiner->key = joiner->candidate.announcement.key;
    joiner->joined = true;
    return true;
}

bool mv2_join_progress(mv2_join_t *join, mv2_joiner_t *joiner)
{
    mv2_team_candidate_t *candidate = &joiner->candidate;
    if (mv2_failed(&join->engine->failure) || (join->listening == NULL && !build_plans(join))) {
        return false;
    }
    if (!candidate->used) {
        candidate->used = true;
        if (join->rank == 0) {
            mv2_ledger_announce(&join->ledger, candidate, mv2_join_new_key(join));
            start_passing_on(join, candidate);
            return true;
        }
    }
    return candidate->paired ? pass_on(joiner) : find_announcement(join, candidate);
}

uint64_t mv2_join_new_key(mv2_join_t *join)
{
    return mv2_hash(join->key_seed, join->keys_made++);
}

const mv2_run_t *mv2_join_run(const mv2_join_t *join, const mv2_joiner_t *joiner)
{
    const mv2_relay_t *relay = joiner->candidate.paired ? joiner->outgoing : join->incoming;
    return relay != NULL ? &relay->run : NULL;
}

void mv2_joiner_settle(mv2_join_t *join, mv2_joiner_t *joiner, uint64_t key)
{
    mv2_ledger_announce(&join->ledger, &joiner->candidate, key);
    joiner->key = key;
    joiner->joined = true;
}

void mv2_joiner_release(mv2_join_t *join, mv2_joiner_t *joiner)
{
    drop_relay(joiner->outgoing);
    mv2_ledger_remove(&join->ledger, &joiner->candidate);
}

void mv2_join_release(mv2_join_t *join)
{
    drop_relay(join->incoming);
    while (join->unpaired != NULL) {
        mv2_relay_t *relay = join->unpaired;
        join->unpaired = relay->next;
        free(relay);
    }
    free(join->listening);
    free(join->passing_on);
}
