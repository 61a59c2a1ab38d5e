#include "tools/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "select/words.h"

static bool starts_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

bool mv2_gives_option(const char *word, const char *name)
{
    return starts_word(word, strcspn(word, "="), name);
}

static bool is_named(const mv2_syntax_t *syntax)
{
    return syntax->name[0] == '-';
}

static bool is_short(const mv2_syntax_t *syntax)
{
    return is_named(syntax) && syntax->name[1] != '-';
}

static bool matches(const mv2_syntax_t *syntax, const char *word)
{
    if (!is_named(syntax)) {
        return word[0] != '-';
    }
    return is_short(syntax) ? strncmp(word, syntax->name, 2) == 0
                            : mv2_gives_option(word, syntax->name);
}

/* MV2_MAX_OPTIONS if the command takes no such word, or no second one. */
static unsigned option_in(const mv2_arguments_t *arguments, const char *word)
{
    for (unsigned option = 0; option < MV2_MAX_OPTIONS; option++) {
        if ((arguments->takes >> option & 1) && matches(&arguments->syntax[option], word) &&
            (is_named(&arguments->syntax[option]) || arguments->of[option] == NULL)) {
            return option;
        }
    }
    return MV2_MAX_OPTIONS;
}

bool mv2_sort_words(mv2_arguments_t *arguments, char **words, mv2_error_t *error)
{
    for (; *words != NULL; words++) {
        const unsigned option = option_in(arguments, *words);
        if (option == MV2_MAX_OPTIONS) {
            return mv2_fail(error, "%s does not take '%s'; see --help", arguments->command, *words);
        }
        const mv2_syntax_t *syntax = &arguments->syntax[option];
        const char *attached = is_named(syntax) ? *words + strlen(syntax->name) : "";
        if (syntax->is_flag && *attached != '\0') {
            return mv2_fail(error, "%s takes no value", syntax->name);
        }
        if (syntax->is_flag || !is_named(syntax)) {
            arguments->of[option] = *words;
        } else {
            arguments->of[option] = *attached != '\0' ? attached + !is_short(syntax) : *++words;
        }
        if (arguments->of[option] == NULL) {
            return mv2_fail(error, "%s needs a value", syntax->name);
        }
    }
    return true;
}

static bool has_word(char **words, const char *word)
{
    while (*words != NULL && strcmp(*words, word) != 0) {
        words++;
    }
    return *words != NULL;
}

bool mv2_read_size(const char *text, size_t length, uint64_t *value)
{
    char lower[32] = "";
    for (size_t at = 0; at + 1 < sizeof lower && at < length; at++) {
        lower[at] = mv2_lower(text[at]);
    }
    return length < sizeof lower && mv2_parse_size(lower, value);
}

bool mv2_read_number(const mv2_arguments_t *arguments, unsigned option, uint64_t least,
                     uint64_t most, uint64_t *value, mv2_error_t *error)
{
    const char *text = arguments->of[option];
    return text == NULL ||
           (mv2_read_size(text, strlen(text), value) && *value >= least && *value <= most) ||
           mv2_fail(error, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    arguments->syntax[option].name, least, most, text);
}

bool mv2_read_name(mv2_menu_t menu, const char *text, size_t length, unsigned *index,
                   mv2_error_t *error)
{
    mv2_names_t names = {0};
    for (unsigned item = 0; item < menu.count; item++) {
        const char *name;
        memcpy(&name, (const char *)menu.items + item * menu.item_bytes, sizeof name);
        if (starts_word(text, length, name)) {
            *index = item;
            return true;
        }
        mv2_names_add(&names, name);
    }
    return mv2_fail(error, "there is no %s '%.*s'; choose from %s", menu.noun, (int)length, text,
                    names.text);
}

/* Ragged nodes are block ones whose size does not divide the team. */
bool mv2_read_layout(const char *text, mv2_placement_t *placement, mv2_error_t *error)
{
    static const struct {
        const char *name;
        mv2_placement_t placement;
    } layouts[] = {
        {"block", MV2_PLACE_BLOCK}, {"ragged", MV2_PLACE_BLOCK}, {"cyclic", MV2_PLACE_CYCLIC}};
    unsigned index = 0;
    const bool valid = text == NULL || mv2_read_name(MV2_MENU("layout", layouts), text,
                                                     strlen(text), &index, error);
    *placement = layouts[index].placement;
    return valid;
}

bool mv2_answers_help(const char *name, const char *help, char **words, FILE *out)
{
    const bool wants_help = has_word(words, "--help") || has_word(words, "-h");
    if (!wants_help && !has_word(words, "--version")) {
        return false;
    }
    if (out != NULL && wants_help) {
        fputs(help, out);
    } else if (out != NULL) {
        fprintf(out, "%s " MV2_VERSION "\n", name);
    }
    return true;
}

mv2_tuning_t *mv2_tuning_load_for_job(const char *source, const char *overrides, mv2_error_t *error)
{
    static const char *const yes[] = {"y", "yes", "on", "1"}; /* as UCX spells it */
    const char *setting = getenv("UCC_TL_MV2_REPRODUCIBLE");
    bool reproducible = false;
    for (size_t index = 0; setting != NULL && index < sizeof yes / sizeof *yes; index++) {
        reproducible |= strcasecmp(setting, yes[index]) == 0;
    }
    mv2_tuning_t *tuning = mv2_tuning_load(source, overrides, error);
    if (tuning != NULL && reproducible && !mv2_tuning_make_reproducible(tuning, error)) {
        mv2_tuning_free(tuning);
        return NULL;
    }
    return tuning;
}

mv2_exit_t mv2_flush_output(mv2_exit_t status, mv2_error_t *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return status;
    }
    mv2_fail(error, "cannot write the output (%s)", strerror(errno));
    return MV2_EXIT_NO;
}

void mv2_complain(const char *tool, mv2_error_t *error)
{
    for (char *at = error->text; *at != '\0'; at++) {
        *at = (char)(iscntrl((unsigned char)*at) ? '?' : *at);
    }
    if (mv2_failed(error)) {
        fprintf(stderr, "%s: %s\n", tool, error->text);
    }
}
