/* What is yet to happen, the earliest first. Among equals, what was added first comes first. */
#ifndef MV2_TOOLS_SIM_EVENT_QUEUE_H
#define MV2_TOOLS_SIM_EVENT_QUEUE_H

#include "prover/array.h"
#include "tools/sim/costs.h"

typedef void mv2_event_handler_fn(void *context, void *subject);

typedef struct mv2_event {
    mv2_time_t time;
    uint64_t number;
    mv2_event_handler_fn *handle;
    void *subject;
} mv2_event_t;

/* Starts out zeroed. */
typedef struct mv2_event_queue {
    MV2_ARRAY(mv2_event_t) heap;
    uint64_t added;
} mv2_event_queue_t;

void mv2_event_queue_add(mv2_event_queue_t *queue, mv2_time_t time, mv2_event_handler_fn *handle,
                         void *subject);

static inline mv2_time_t mv2_event_queue_next(const mv2_event_queue_t *queue)
{
    return queue->heap.count > 0 ? queue->heap.items->time : MV2_NEVER;
}

/* It must not be empty. */
mv2_event_t mv2_event_queue_take(mv2_event_queue_t *queue);

#endif
