/* UCC_TL_MV2_CHECK: before a call starts, its ranks exchange their signatures, and then their
 * verdicts. So a wrong call fails on all ranks, untouched, and only after its message is out.
 *
 * Both exchanges use the call's own tag: messages with one tag match in order. */
#ifndef MV2_CORE_DIAGNOSTICS_CHECK_H
#define MV2_CORE_DIAGNOSTICS_CHECK_H

#include "core/diagnostics/call_signature.h"

typedef struct mv2_check mv2_check_t;

typedef enum mv2_check_state {
    MV2_CHECK_WAITS,
    MV2_CHECK_MOVED,
    MV2_CHECK_PASSED,
    MV2_CHECK_FAILED,
} mv2_check_state_t;

/* For a team that has its key. The request must stay. NULL, with the engine failed, if memory is
 * short. */
mv2_check_t *mv2_check_begin(const mv2_team_t *team, const mv2_request_t *request,
                             mv2_reducer_t reducer, uint64_t number);
mv2_check_state_t mv2_check_progress(mv2_check_t *check);
const mv2_run_t *mv2_check_run(const mv2_check_t *check);

/* At any time. Frees the check, if there is one, and leaves NULL. */
void mv2_check_end(mv2_check_t **check);

#endif
