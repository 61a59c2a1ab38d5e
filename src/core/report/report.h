/* The job report of UCC_TL_MV2_REPORT: from the setting to the text at the context's end. */
#ifndef MV2_CORE_REPORT_REPORT_H
#define MV2_CORE_REPORT_REPORT_H

#include "core/context.h"

typedef struct mv2_report mv2_report_t;

/* Gives the context a `report` and a `summary` if its settings ask for one, or a `setup_error`. */
void mv2_report_open(mv2_context_t *context, const mv2_settings_t *settings);

/* All ranks call it, and rank 0 writes. None waits longer than UCC_TL_MV2_REPORT_WAIT. */
void mv2_report_deliver(mv2_context_t *context);

/* Once UCX is closed. NULL is fine. */
void mv2_report_free(mv2_report_t *report);

#endif
