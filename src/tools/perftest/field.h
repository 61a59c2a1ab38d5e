/* The contenders that are open. They are slow to make, so they stay for an equal lineup. */
#ifndef MV2_TOOLS_PERFTEST_FIELD_H
#define MV2_TOOLS_PERFTEST_FIELD_H

#include "tools/harness/contender.h"
#include "tools/perftest/lineup.h"

/* Starts out zeroed, and must stay where it is. All ranks call both functions. */
typedef struct mv2_field {
    mv2_lineup_t seated;
    mv2_contender_t contenders[MV2_MAX_ENTRIES];
} mv2_field_t;

/* Leaves a contender for each entry, in their order. */
bool mv2_field_seat(mv2_field_t *field, const mv2_job_t *job, const mv2_lineup_t *lineup,
                    mv2_error_t *error);

void mv2_field_clear(mv2_field_t *field);

#endif
