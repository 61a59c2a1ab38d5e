/* What `mv2_info check` finds, printed as it comes. */
#ifndef MV2_TOOLS_INFO_FINDINGS_H
#define MV2_TOOLS_INFO_FINDINGS_H

#include "base/json.h"
#include "tools/info/programs.h"

typedef enum mv2_grade { MV2_FINE, MV2_DOUBTFUL, MV2_PROBLEM } mv2_grade_t;

typedef struct mv2_findings {
    mv2_json_t *json; /* with an array open; NULL for text */
    unsigned problems;
} mv2_findings_t;

/* `remedy` is shown unless all is fine, and may be NULL. Returns whether it is no problem. */
bool mv2_add_finding(mv2_findings_t *findings, mv2_grade_t grade, const char *topic,
                     const char *remedy, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

static inline mv2_grade_t mv2_required(bool condition)
{
    return condition ? MV2_FINE : MV2_PROBLEM;
}

/* Whether a list of components lets `name` in. Open MPI and UCC write them alike: nothing or "all"
 * for any, "a,b" for just those, "^a,b" for all others. */
bool mv2_list_admits(const char *list, const char *name);

/* Returns the libucc that the Open MPI on PATH loads, if it gets that far. */
mv2_text_t mv2_check_open_mpi(mv2_findings_t *findings);

/* Returns the settings as ucc_info lists them, to be freed, or NULL. */
char *mv2_check_ucc(mv2_findings_t *findings, const char *libucc);

/* The value in the environment, or else that in `settings`, which may come from UCC_CONFIG_FILE and
 * is copied to `room`. Empty if there is neither. */
const char *mv2_setting(const char *settings, const char *name, mv2_text_t *room);

#endif
