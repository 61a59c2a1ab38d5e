#include "tools/harness/rules.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "select/lines.h"
#include "tools/arguments.h"

static bool open_text(mv2_rules_t *rules, const char *text, mv2_error_t *error)
{
    mv2_error_t located = {0};
    rules->file = memfd_create("mv2-rules", MFD_CLOEXEC);
    if (rules->file < 0 || dprintf(rules->file, "%s", text) < 0) {
        return mv2_fail(error, "cannot keep rules in memory (%s)", strerror(errno));
    }
    snprintf(rules->path, sizeof rules->path, "/proc/self/fd/%d", rules->file);
    rules->tuning = rules->path;
    rules->loaded = mv2_tuning_load_for_job(rules->path, NULL, &located);
    const char *cause = strstr(located.text, ": ");
    return rules->loaded != NULL || mv2_fail(error, "%s", cause ? cause + 2 : located.text);
}

bool mv2_rules_open(mv2_rules_t *rules, mv2_rule_source_t source, mv2_error_t *error)
{
    *rules = (mv2_rules_t){.tuning = source.tuning != NULL ? source.tuning : "default",
                           .tune = source.tune != NULL ? source.tune : "",
                           .file = -1};
    if (source.text != NULL) {
        return open_text(rules, source.text, error);
    }
    rules->loaded = mv2_tuning_load_for_job(rules->tuning, rules->tune, error);
    return rules->loaded != NULL;
}

void mv2_rules_keep_choices(void)
{
    setenv("UCC_TL_MV2_REPRODUCIBLE", "n", true);
}

void mv2_rules_close(mv2_rules_t *rules)
{
    mv2_tuning_free(rules->loaded);
    if (rules->file >= 0) {
        close(rules->file);
    }
}

bool mv2_rules_check(mv2_rule_source_t source, bool warns, mv2_error_t *error)
{
    mv2_rules_t rules;
    const bool valid = mv2_rules_open(&rules, source, error);
    for (size_t index = 0; valid && warns && mv2_tuning_warning(rules.loaded, index); index++) {
        fprintf(stderr, "%s: warning: %s\n", program_invocation_short_name,
                mv2_tuning_warning(rules.loaded, index));
    }
    mv2_rules_close(&rules);
    return valid;
}

char *mv2_read_file(const char *path, mv2_error_t *error)
{
    if (access(path, R_OK) != 0) {
        mv2_fail(error, "%s: cannot read it (%s)", path, strerror(errno));
        return NULL;
    }
    return mv2_read_text(&(mv2_layer_t){.file = path, .error = error});
}
