#include "core/report/summary.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "select/select.h"

static const char others[] = "others";

static mv2_tally_t *find_row(mv2_tally_table_t *table, const char *collective, const char *label)
{
    mv2_tally_t *row = table->rows;
    for (; row < table->rows + table->count; row++) {
        if (strcmp(row->collective, collective) == 0 &&
            strncmp(row->label, label, sizeof row->label - 1) == 0) {
            return row;
        }
    }
    if (table->count + 1 >= MV2_TALLY_ROWS && strcmp(collective, others) != 0) {
        return find_row(table, others, "");
    }
    table->count++;
    snprintf(row->collective, sizeof row->collective, "%s", collective);
    snprintf(row->label, sizeof row->label, "%s", label);
    return row;
}

/* Where no rank knows a call's size, its blocks are counted by those who have their extents. */
uint64_t mv2_bytes_counted_here(const mv2_group_t *team, const mv2_call_t *call)
{
    if (mv2_collectives[call->collective].sized) {
        return team->rank == 0 ? call->bytes : 0;
    }
    const mv2_extent_t *blocks = call->dst.extents != NULL ? call->dst.extents : call->src.extents;
    const uint32_t count = blocks != NULL ? mv2_block_count(call->graph, MV2_DST, team->size) : 0;
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < count; index++) {
        bytes += blocks[index].length;
    }
    return bytes;
}

mv2_charge_t mv2_charge_for(mv2_summary_t *summary, const mv2_group_t *team, const mv2_call_t *call,
                            const mv2_choice_t *choice)
{
    const mv2_collective_traits_t *traits = &mv2_collectives[call->collective];
    /* A v-collective need not wait for a rank whose block is empty, nor a scan for later ranks. */
    const bool waits_for_all = !traits->rooted && !traits->varying && !traits->has_graph &&
                               !mv2_is_scan(call->collective) && team->size == summary->job_ranks;
    char label[sizeof summary->served.rows->label];

    mv2_choice_describe(choice, label, sizeof label);
    return (mv2_charge_t){.tally = find_row(&summary->served, traits->name, label),
                          .waits = waits_for_all ? &summary->waits : NULL,
                          .calls = team->rank == 0,
                          .bytes = mv2_bytes_counted_here(team, call)};
}

void mv2_charge_apply(const mv2_charge_t *charge, uint64_t posted_at)
{
    const uint64_t spent = mv2_nanoseconds() - posted_at;
    charge->tally->calls += charge->calls;
    charge->tally->bytes += charge->bytes;
    charge->tally->rank_calls++;
    charge->tally->nanoseconds += spent;
    if (charge->waits != NULL) {
        charge->waits->calls++;
        charge->waits->nanoseconds += spent;
    }
}

void mv2_summary_decline(mv2_summary_t *summary, const char *collective, const char *reason)
{
    find_row(&summary->declined, collective, reason)->calls++;
}

void mv2_summary_close(mv2_summary_t *summary, uint32_t rank, uint64_t began_at)
{
    mv2_waiter_t self = {.rank = rank, .nanoseconds = summary->waits.nanoseconds};
    gethostname(self.host, sizeof self.host - 1);
    summary->waits.least = summary->waits.most = self;
    summary->ranks = 1;
    summary->lifetime = mv2_nanoseconds() - began_at;
}

static void merge_table(mv2_tally_table_t *table, const mv2_tally_table_t *other)
{
    for (const mv2_tally_t *from = other->rows; from < other->rows + other->count; from++) {
        mv2_tally_t *row = find_row(table, from->collective, from->label);
        row->calls += from->calls;
        row->bytes += from->bytes;
        row->rank_calls += from->rank_calls;
        row->nanoseconds += from->nanoseconds;
    }
}

void mv2_summary_merge(mv2_summary_t *summary, const mv2_summary_t *other)
{
    mv2_waits_t *waits = &summary->waits;
    summary->ranks += other->ranks;
    summary->lifetime += other->lifetime;
    waits->calls += other->waits.calls;
    waits->nanoseconds += other->waits.nanoseconds;
    if (other->waits.least.nanoseconds < waits->least.nanoseconds) {
        waits->least = other->waits.least;
    }
    if (other->waits.most.nanoseconds > waits->most.nanoseconds) {
        waits->most = other->waits.most;
    }
    merge_table(&summary->served, &other->served);
    merge_table(&summary->declined, &other->declined);
}
