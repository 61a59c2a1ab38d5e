/* The watchdog's report: what a call is, and where each rank of its node stands. */
#ifndef MV2_CORE_DIAGNOSTICS_STALL_REPORT_H
#define MV2_CORE_DIAGNOSTICS_STALL_REPORT_H

#include "core/team.h"

/* A call that waits. */
typedef struct mv2_stall {
    const mv2_team_t *team;
    const mv2_request_t *request;
    uint64_t number;
    const mv2_run_t *run;  /* its own, or the one that must end before it starts; may be NULL */
    const char *prelude;   /* what that other run is for; NULL for its own */
    bool peers_may_finish; /* it has a time limit, or what it waits for may have come */
} mv2_stall_t;

/* Writes it to stderr. `record` is the call's own, and `waited` is in nanoseconds. */
void mv2_stall_report(const mv2_stall_t *stall, const mv2_wait_record_t *record, uint64_t waited);

#endif
