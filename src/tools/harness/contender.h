/* A UCC library, context and team of the whole job, which have one team layer and no other. So a
 * call that they accept is served by that layer. mv2 may also be reached directly. */
#ifndef MV2_TOOLS_HARNESS_CONTENDER_H
#define MV2_TOOLS_HARNESS_CONTENDER_H

#include <ucc/api/ucc.h>

#include "tools/harness/direct.h"
#include "tools/harness/job.h"

#define MV2_OWN_LAYER "mv2"

/* It must stay where it is. */
typedef struct mv2_contender {
    const mv2_job_t *job;
    const char *layer;
    mv2_rules_t rules; /* they matter only to mv2 */
    ucc_lib_h lib;     /* these are NULL if their way is not open */
    ucc_context_h context;
    ucc_team_h team;
    mv2_direct_t *direct;
} mv2_contender_t;

/* Whether this rank's UCC has such a plug-in. */
bool mv2_layer_is_installed(const char *layer, mv2_error_t *error);

/* All ranks call both, and get the same result. Close a contender only if it has opened.
 * `ways` is a set of mv2_way_t, each of which costs a context. */
bool mv2_contender_open(mv2_contender_t *contender, const mv2_job_t *job, const char *layer,
                        mv2_rule_source_t rules, unsigned ways, mv2_error_t *error);
void mv2_contender_close(mv2_contender_t *contender);

/* Posts a request and waits for it, while also progressing `other` unless that is NULL. A failure
 * here, or in the next, ends the job. */
void mv2_contender_run(const mv2_contender_t *contender, ucc_coll_req_h request,
                       const mv2_contender_t *other);

/* The same from initialization to finalization, as a blocking call of MPI does it. */
void mv2_contender_call(const mv2_contender_t *contender, ucc_coll_args_t *args,
                        const mv2_contender_t *other);

#endif
