/* The way straight into mv2's core, for the collectives that UCC lacks: a context, and a team of
 * the whole job whose graph is a periodic ring. All ranks call every function but the last. */
#ifndef MV2_TOOLS_HARNESS_DIRECT_H
#define MV2_TOOLS_HARNESS_DIRECT_H

#include "tools/harness/rules.h"
#include "tools/harness/workload.h"

typedef struct mv2_direct mv2_direct_t;
typedef struct mv2_direct_call mv2_direct_call_t;

/* With the settings that the team layer would have. NULL on all ranks or on none. */
mv2_direct_t *mv2_direct_open(mv2_rank_t rank, mv2_rank_t ranks, bool yields,
                              const mv2_rules_t *rules, mv2_error_t *error);
void mv2_direct_close(mv2_direct_t *direct);

/* NULL if it is declined. It borrows from the workload. A failure here, or in the next, ends the
 * job. */
mv2_direct_call_t *mv2_direct_call_create(const mv2_direct_t *direct,
                                          const mv2_workload_t *workload);

/* As a blocking call of MPI does it, or the start of a persistent one and its wait. */
void mv2_direct_call_run(const mv2_direct_call_t *call);

void mv2_direct_call_free(mv2_direct_call_t *call);

/* For a rank that waits elsewhere, as a peer may wait on this context. */
void mv2_direct_progress(const mv2_direct_t *direct);

#endif
