#include "transport/shm/copy_trial.h"

/* A way must gain an eighth on those before it, which ask less of the machine. */
static uint8_t winner_of(const mv2_copy_trial_t *trial)
{
    const uint64_t *times = trial->nanoseconds;
    unsigned winner = MV2_COPY_PLAIN;
    for (unsigned way = winner + 1; way < MV2_COPY_WAYS; way++) {
        winner = times[way] + times[way] / 8 < times[winner] ? way : winner;
    }
    return (uint8_t)winner;
}

void mv2_copy_trial_add(mv2_copy_trial_t *trial, mv2_copy_way_t way, uint32_t length,
                        uint64_t nanoseconds)
{
    if (way == MV2_COPY_PLAIN) {
        trial->timed = 0;
        trial->length = length;
    }
    if (way != trial->timed || length != trial->length) {
        return;
    }
    trial->nanoseconds[trial->timed++] = nanoseconds;
    if (trial->timed == MV2_COPY_WAYS) {
        const uint8_t winner = winner_of(trial);
        trial->best = winner == trial->challenger ? winner : trial->best;
        trial->challenger = winner;
    }
}
