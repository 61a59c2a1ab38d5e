/* Rules in the two forms that the harness needs: for the plug-in to load, and loaded here, so that
 * the harness can decide as the plug-in does. */
#ifndef MV2_TOOLS_HARNESS_RULES_H
#define MV2_TOOLS_HARNESS_RULES_H

#include "select/select.h"

/* Either `text` is set, or the others, as for mv2_tuning_load(). */
typedef struct mv2_rule_source {
    const char *tuning, *tune;
    const char *text;
} mv2_rule_source_t;

/* It must stay where it is. */
typedef struct mv2_rules {
    const char *tuning, *tune; /* for UCC_TL_MV2_TUNING and UCC_TL_MV2_TUNE; never NULL */
    mv2_tuning_t *loaded;
    int file; /* holds the text, with no name in any file system; or -1 */
    char path[32];
} mv2_rules_t;

/* Close the rules whatever the result. An error in a text does not say where it is. */
bool mv2_rules_open(mv2_rules_t *rules, mv2_rule_source_t source, mv2_error_t *error);
void mv2_rules_close(mv2_rules_t *rules);

/* Turns UCC_TL_MV2_REPRODUCIBLE off in this process. It replaces choices, so a tuner would time
 * something else under their names. */
void mv2_rules_keep_choices(void);

/* Whether they would open. If so, and `warns`, their warnings are printed. */
bool mv2_rules_check(mv2_rule_source_t source, bool warns, mv2_error_t *error);

/* The text of a regular file, as the selector reads it. Release with free(). NULL on error. */
char *mv2_read_file(const char *path, mv2_error_t *error);

#endif
