/* A closed summary as text. docs/report.md says what each figure means. */
#ifndef MV2_CORE_REPORT_WRITE_H
#define MV2_CORE_REPORT_WRITE_H

#include <stdio.h>

#include "core/report/summary.h"

/* The rows that took the most time come first. */
void mv2_summary_sort(mv2_summary_t *summary);

void mv2_summary_write_table(const mv2_summary_t *summary, FILE *file);
void mv2_summary_write_json(const mv2_summary_t *summary, FILE *file);

#endif
