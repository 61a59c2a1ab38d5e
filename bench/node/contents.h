/* What a workload's buffers hold before a call, and must hold after it. */
#ifndef MV2_BENCH_NODE_CONTENTS_H
#define MV2_BENCH_NODE_CONTENTS_H

#include "workload.h"

/* Marks the gaps of the result. Once, before the first call. */
void contents_mark_gaps(const workload_t *work);

/* Writes new inputs. */
void contents_fill(workload_t *work);

/* Reads the whole result of the last call, and its gaps. */
bool contents_are_right(const workload_t *work);

#endif
