#include "tools/perftest/field.h"

#include <string.h>

static bool same_entry(const mv2_entry_t *a, const mv2_entry_t *b)
{
    return strcmp(a->layer, b->layer) == 0 && strcmp(a->rule, b->rule) == 0 &&
           a->tuning == b->tuning;
}

static bool same_lineup(const mv2_lineup_t *a, const mv2_lineup_t *b)
{
    bool same = a->count == b->count;
    for (size_t index = 0; same && index < a->count; index++) {
        same = same_entry(&a->entries[index], &b->entries[index]);
    }
    return same;
}

bool mv2_field_seat(mv2_field_t *field, const mv2_job_t *job, const mv2_lineup_t *lineup,
                    mv2_error_t *error)
{
    mv2_lineup_t *seated = &field->seated;
    /* All stay or none, because use makes a context a little slower. */
    if (!same_lineup(seated, lineup)) {
        mv2_field_clear(field);
    }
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
    while (field->seated.count > 0) {
        mv2_contender_close(&field->contenders[--field->seated.count]);
    }
}
