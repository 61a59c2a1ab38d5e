/* Watches calls that wait. It fails one that waits for a peer which will never answer, and reports
 * one that has not moved for UCC_TL_MV2_WATCHDOG. It has no thread: it looks when a call polls in
 * vain. The caller holds the context's lock. */
#ifndef MV2_CORE_DIAGNOSTICS_WATCHDOG_H
#define MV2_CORE_DIAGNOSTICS_WATCHDOG_H

#include "base/clock.h"
#include "core/diagnostics/stall_report.h"

/* The watch over one call. Zero `next_look` to begin. */
typedef struct mv2_stall_timer {
    uint64_t next_look;
    uint64_t position, since; /* where the call stands, and when it got there */
    mv2_peer_t *absent;       /* a peer that it waits for, and that is not present */
    uint64_t missed_since;
    uint64_t settled_at; /* when the wait was reported, by whomever; 0 until then */
    mv2_alarm_t alarm;
} mv2_stall_timer_t;

/* A bad setting becomes the context's `setup_error`. */
void mv2_watchdog_open(mv2_context_t *context, const mv2_settings_t *settings);

static inline bool mv2_watchdog_is_due(const mv2_stall_timer_t *timer)
{
    return mv2_rough_nanoseconds() >= timer->next_look;
}

/* After a poll that moved nothing, if it is due. It may fail the engine. */
void mv2_watchdog_look(mv2_stall_timer_t *timer, const mv2_stall_t *stall) __attribute__((cold));

#endif
