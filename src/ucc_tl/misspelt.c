#include "ucc_tl/misspelt.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "select/words.h"
#include "ucc_tl/log.h"

#define PREFIX "UCC_TL_MV2_"

enum { MAX_TYPOS = 2 };

static const char *find_in_table(const ucs_config_field_t *field, const char *word, unsigned typos)
{
    const char *found = NULL;
    for (; found == NULL && field->name != NULL; field++) {
        if (field->parser.read == ucs_config_sscanf_table) {
            found = find_in_table(field->parser.arg, word, typos);
        } else if (mv2_resembles(word, field->name, typos)) {
            found = field->name;
        }
    }
    return found;
}

static const char *nearest_setting(const struct mv2_abi_tl_iface *layer, const char *word)
{
    const char *found = NULL;
    for (unsigned typos = 0; found == NULL && typos <= MAX_TYPOS; typos++) {
        found = find_in_table(layer->tl_context_config.table, word, typos);
        found = found != NULL ? found : find_in_table(layer->tl_lib_config.table, word, typos);
    }
    return found;
}

void mv2_warn_of_misspelt_settings(const struct mv2_abi_tl_iface *layer)
{
    static atomic_flag told = ATOMIC_FLAG_INIT; /* A program may make many contexts. */
    char list[MV2_ERROR_CAPACITY] = "";

    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        /* A program may put a prefix of its own in front, as Open MPI does. */
        const char *start = strstr(name, PREFIX);
        if (start == NULL) {
            continue;
        }
        const char *word = start + strlen(PREFIX);
        const char *nearest = nearest_setting(layer, word);
        if (nearest == NULL || strcmp(nearest, word) != 0) {
            mv2_append(list, sizeof list, "%s%s", list[0] != '\0' ? ", " : "", name);
            if (nearest != NULL) {
                mv2_append(list, sizeof list, " (did you mean " PREFIX "%s?)", nearest);
            }
        }
    }
    if (list[0] != '\0' && !atomic_flag_test_and_set(&told)) {
        mv2_say("ignoring %s: no such setting; 'ucc_info -caf' lists the real ones", list);
    }
}
