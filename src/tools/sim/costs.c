#include "tools/sim/costs.h"

#include <math.h>

/* A copy reads a byte and writes one; a reduction reads two. */
static double traffic_of(mv2_work_t work)
{
    return 2 * (double)work.copied + 3 * (double)work.reduced;
}

double mv2_work_alone(const mv2_costs_t *costs, mv2_work_t work)
{
    return work.overhead + traffic_of(work) / (2 * costs->copy_rate);
}

mv2_time_t mv2_work_end(const mv2_costs_t *costs, mv2_memory_t *memory, mv2_time_t now,
                        mv2_work_t work)
{
    const double traffic = traffic_of(work);
    double end = (double)now + mv2_work_alone(costs, work);
    if (traffic > 0) {
        memory->free_at = fmax(memory->free_at, (double)now) + traffic / costs->memory_rate;
        end = fmax(end, memory->free_at);
    }
    return (mv2_time_t)(end + 0.5);
}

mv2_work_t mv2_work_to_send(const mv2_costs_t *costs, bool in_node, uint64_t bytes)
{
    return (mv2_work_t){.overhead = in_node ? costs->shm_overhead : costs->network_overhead,
                        .copied = in_node && bytes < MV2_LONG_MESSAGE ? bytes : 0};
}

mv2_work_t mv2_work_to_receive(const mv2_costs_t *costs, bool in_node, uint64_t bytes)
{
    return (mv2_work_t){.overhead = in_node ? costs->shm_overhead : costs->network_overhead,
                        .copied = in_node ? bytes : 0};
}
