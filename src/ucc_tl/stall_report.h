/* The watchdog's report: what a call is, and where each rank of its node stands. */
#ifndef MV2_UCC_TL_STALL_REPORT_H
#define MV2_UCC_TL_STALL_REPORT_H

#include "ucc_tl/team.h"

/* A call that waits. */
typedef struct mv2_stall {
    const mv2_team_t *team;
    const mv2_request_t *request;
    uint64_t number;
    const mv2_run_t *run; /* its own, or the one that must end before it starts; may be NULL */
    const char *prelude;  /* what that other run is for; NULL for its own */
    bool has_timeout;
} mv2_stall_t;

/* Writes it to stderr. `notice` is the call's own, and `waited` is in nanoseconds. */
void mv2_stall_report(const mv2_stall_t *stall, const mv2_notice_t *notice, uint64_t waited);

#endif
