/* What is yet to happen, the earliest first. Among equals, what was added first comes first. */
#ifndef MV2_TOOLS_SIM_AGENDA_H
#define MV2_TOOLS_SIM_AGENDA_H

#include "prover/array.h"
#include "tools/sim/costs.h"

typedef void mv2_happening_fn(void *context, void *subject);

typedef struct mv2_event {
    mv2_time_t time;
    uint64_t number;
    mv2_happening_fn *happen;
    void *subject;
} mv2_event_t;

/* Starts out zeroed. */
typedef struct mv2_agenda {
    MV2_ARRAY(mv2_event_t) heap;
    uint64_t added;
} mv2_agenda_t;

void mv2_agenda_add(mv2_agenda_t *agenda, mv2_time_t time, mv2_happening_fn *happen, void *subject);

static inline mv2_time_t mv2_agenda_next(const mv2_agenda_t *agenda)
{
    return agenda->heap.count > 0 ? agenda->heap.items->time : MV2_NEVER;
}

/* It must not be empty. */
mv2_event_t mv2_agenda_take(mv2_agenda_t *agenda);

#endif
