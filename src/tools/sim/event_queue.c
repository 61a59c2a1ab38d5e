#include "tools/sim/event_queue.h"

#include "tools/harness/memory.h"

static bool precedes(const mv2_event_t *a, const mv2_event_t *b)
{
    return a->time != b->time ? a->time < b->time : a->number < b->number;
}

void mv2_event_queue_add(mv2_event_queue_t *queue, mv2_time_t time, mv2_event_handler_fn *handle,
                         void *subject)
{
    mv2_needed(MV2_RESERVE(&queue->heap, 1) ? queue : NULL);
    const mv2_event_t event = {time, queue->added++, handle, subject};
    mv2_event_t *heap = queue->heap.items;
    size_t place = queue->heap.count++;
    for (; place > 0 && precedes(&event, &heap[(place - 1) / 2]); place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = event;
}

mv2_event_t mv2_event_queue_take(mv2_event_queue_t *queue)
{
    mv2_event_t *heap = queue->heap.items;
    const size_t count = --queue->heap.count;
    const mv2_event_t first = heap[0];
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &heap[count])) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = heap[count];
    return first;
}
