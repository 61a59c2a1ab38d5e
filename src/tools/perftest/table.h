/* Results as tables for people. */
#ifndef MV2_TOOLS_PERFTEST_TABLE_H
#define MV2_TOOLS_PERFTEST_TABLE_H

#include "tools/perftest/result.h"

void mv2_table_begin(const mv2_test_t *test, const mv2_exercise_t *exercise,
                     const mv2_topology_t *topology, const mv2_lineup_t *lineup, double percentile);

/* One result for each entry of the lineup. */
void mv2_table_add(const mv2_result_t *results, size_t count);

#endif
