#include "plan/hints.h"

/* Whether the steps send to more than one peer, or receive from more than one. */
static bool fans_out(const mv2_step_t *step, const mv2_step_t *end)
{
    const mv2_step_t *previous[2] = {NULL, NULL};
    for (; step < end; step++) {
        if (step->op == MV2_OP_PUBLISH) {
            if (step->readers.size > 2) {
                return true;
            }
        } else if (mv2_is_transfer(step->op)) {
            const mv2_step_t **alike = &previous[step->op == MV2_OP_SEND];
            if (*alike != NULL && (*alike)->peer != step->peer) {
                return true;
            }
            *alike = step;
        }
    }
    return false;
}

/* Flags the steps that share the stretch between two waits with other work. */
static void flag_busy_steps(mv2_plan_t *plan)
{
    uint32_t start = 0;
    uint32_t jobs = 0;
    bool sends = false, receives = false;
    for (uint32_t at = 0; at < plan->step_count; at++) {
        const mv2_step_t *step = &plan->steps[at];
        jobs += step->op == MV2_OP_PUBLISH ? step->readers.size - 1 : mv2_moves_data(step->op);
        sends |= mv2_is_outgoing(step->op);
        receives |= mv2_is_transfer(step->op) && !mv2_is_outgoing(step->op);
        if (mv2_is_wait(step->op)) {
            const bool fans = fans_out(&plan->steps[start], step);
            for (; start <= at; start++) {
                plan->steps[start].busy = jobs > 1;
                plan->steps[start].fans = fans;
                plan->steps[start].duplex = sends && receives;
            }
            jobs = 0;
            sends = receives = false;
        }
    }
}

static void flag_steps_before_sends(mv2_plan_t *plan)
{
    bool sends_follow = false;
    for (uint32_t at = plan->step_count; at-- > 0;) {
        mv2_step_t *step = &plan->steps[at];
        step->sends_follow = sends_follow;
        if (mv2_is_wait(step->op)) {
            sends_follow = false;
        } else if (mv2_is_outgoing(step->op) || step->repeated) {
            sends_follow = true;
        }
    }
}

void mv2_plan_add_hints(mv2_plan_t *plan)
{
    flag_busy_steps(plan);
    flag_steps_before_sends(plan);
}
