/* Copies that stand in for a call's sides, where the engine cannot or must not use the sides
 * themselves: device memory, or a result that overlaps the input. */
#ifndef MV2_CORE_STAGING_H
#define MV2_CORE_STAGING_H

#include "core/arguments.h"
#include "engine/run.h"

typedef struct mv2_staging mv2_staging_t;

/* Points the run's buffers at copies of the sides that ask for one, and the request's extents at
 * their blocks. Give it back to the run's scratch pool. NULL if memory is short. It takes values so
 * that other calls can keep theirs in registers. */
mv2_staging_t *mv2_staging_create(const mv2_member_list_t *members, mv2_side_t src, mv2_side_t dst,
                                  mv2_request_t request, mv2_run_t *run);

/* Before and after the run. Each is false if a copy has failed. */
bool mv2_staging_fill(const mv2_staging_t *staging);
bool mv2_staging_empty(const mv2_staging_t *staging);

#endif
