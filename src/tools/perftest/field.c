#include "tools/perftest/field.h"

#include <string.h>

static bool same_entry(const mv2_entry_t *a, const mv2_entry_t *b)
{
    return strcmp(a->layer, b->layer) == 0 && strcmp(a->rule, b->rule) == 0 &&
           a->tuning == b->tuning;
}

static void close_from(mv2_field_t *field, size_t first)
{
    while (field->seated.count > first) {
        mv2_contender_close(&field->contenders[--field->seated.count]);
    }
}

bool mv2_field_seat(mv2_field_t *field, const mv2_job_t *job, const mv2_lineup_t *lineup,
                    mv2_error_t *error)
{
    mv2_lineup_t *seated = &field->seated;
    size_t kept = 0;
    while (kept < seated->count && kept < lineup->count &&
           same_entry(&seated->entries[kept], &lineup->entries[kept])) {
        kept++;
    }
    close_from(field, kept);
    for (; seated->count < lineup->count; seated->count++) {
        mv2_entry_t *entry = &seated->entries[seated->count];
        *entry = lineup->entries[seated->count];
        if (!mv2_contender_open(&field->contenders[seated->count], job, entry->layer,
                                mv2_entry_rules(entry), error)) {
            return false;
        }
    }
    return true;
}

void mv2_field_clear(mv2_field_t *field)
{
    close_from(field, 0);
}
