#include "engine/sleep.h"

static void wake_owner(mv2_transfer_t *transfer)
{
    mv2_run_t *run = ucs_container_of(transfer, mv2_pending_transfer_t, transfer)->run;
    if (run != NULL && run->asleep && *transfer->pending == 0) {
        mv2_run_take_back(run);
        mv2_run_put_aside(run, false);
    }
}

void mv2_engine_allow_sleep(mv2_engine_t *engine)
{
    if (engine->awake.next == NULL) {
        ucs_list_head_init(&engine->awake);
    }
    engine->net.on_end = wake_owner;
    if (engine->shm != NULL) {
        mv2_shm_listen(engine->shm, wake_owner);
    }
}

void mv2_run_put_aside(mv2_run_t *run, bool asleep)
{
    run->asleep = asleep;
    if (asleep) {
        run->engine->sleepers++;
    } else {
        ucs_list_add_tail(&run->engine->awake, &run->among_awake);
    }
}

void mv2_run_take_back(mv2_run_t *run)
{
    if (run->asleep) {
        run->engine->sleepers--;
    } else {
        ucs_list_del(&run->among_awake);
    }
    run->asleep = false;
}

mv2_run_t *mv2_engine_first_awake(const mv2_engine_t *engine)
{
    return engine->awake.next != &engine->awake
               ? ucs_container_of(engine->awake.next, mv2_run_t, among_awake)
               : NULL;
}

bool mv2_run_is_blocked(const mv2_run_t *run)
{
    /* A lane at an edge passes it only after another lane has moved. */
    for (uint32_t lanes = run->running; lanes != 0; lanes &= lanes - 1) {
        const mv2_lane_t *lane = &run->lanes[__builtin_ctz(lanes)];
        if (!mv2_lane_awaits_transfers(lane) && lane->blocked->op != MV2_OP_AWAIT) {
            return false;
        }
    }
    return !run->mismatched && !mv2_failed(&run->engine->failure);
}
