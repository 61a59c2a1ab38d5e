#include "tools/tune/merge.h"

#include <string.h>

#include "select/parse.h"
#include "tools/harness/memory.h"

static const char preamble[] =
    "# Rules for mv2: name this file in UCC_TL_MV2_TUNING. The first rule that matches wins.\n"
    "# mv2_tune replaces only the lines that it has marked.\n"
    "version 1\n";

typedef struct line {
    const char *start, *next;
    bool is_version, is_rule, is_tuned, starts_section;
} line_t;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Lines and words are as the selector finds them. */
static line_t line_at(const char *start)
{
    mv2_error_t none = {0};
    mv2_line_t words;
    line_t line = {.start = start, .next = start};
    if (!mv2_split_line(&(mv2_layer_t){.file = "", .error = &none}, &line.next, &words)) {
        return (line_t){.start = start, .next = start + strlen(start)};
    }
    const char *first = words.count > 0 ? words.words[0] : "";
    line.is_version = strcmp(first, "version") == 0 || starts_with(first, "version=");
    line.is_rule = mv2_collective_named(first) != MV2_COLLECTIVE_COUNT;
    line.is_tuned = starts_with(start + strcspn(start, "#\r\n"), MV2_RULE_MARK);
    line.starts_section = starts_with(start, MV2_SECTION_MARK);
    return line;
}

typedef struct survey {
    bool has_version;
    const char *place; /* for a new section */
} survey_t;

static survey_t survey_of(const char *text)
{
    survey_t survey = {0};
    const char *first_rule = NULL;
    const char *remarks = text; /* those right above a rule stay with it */

    for (line_t line = line_at(text); *line.start != '\0'; line = line_at(line.next)) {
        survey.has_version |= line.is_version;
        if (line.starts_section || (line.is_tuned && survey.place != NULL)) {
            survey.place = line.next;
        }
        first_rule = first_rule == NULL && line.is_rule ? remarks : first_rule;
        remarks = *line.start == '#' ? remarks : line.next;
    }
    if (survey.place == NULL) {
        survey.place = first_rule != NULL ? first_rule : text + strlen(text);
    }
    return survey;
}

static void copy_line(FILE *file, line_t line)
{
    fwrite(line.start, 1, (size_t)(line.next - line.start), file);
    if (line.next[-1] != '\n' && line.next[-1] != '\r') {
        fputc('\n', file);
    }
}

static bool has_key_of(line_t line, const char *section)
{
    const size_t length = strcspn(line.start, ":\r\n");
    return line.starts_section && line.start[length] == ':' &&
           strncmp(line.start, section, length) == 0 &&
           (section[length] == ':' || starts_with(section + length, MV2_CROWDING));
}

static bool has_section_like(const char *text, const char *section)
{
    line_t line = line_at(text);
    while (*line.start != '\0' && !has_key_of(line, section)) {
        line = line_at(line.next);
    }
    return *line.start != '\0';
}

char *mv2_merge_section(const char *text, const char *section)
{
    const survey_t survey = survey_of(text);
    const char *place = has_section_like(text, section) ? NULL : survey.place;
    const char *unwritten = section;
    bool is_outdated = false;
    mv2_draft_t draft;
    FILE *file = mv2_draft_start(&draft);

    fputs(survey.has_version ? "" : preamble, file);
    for (line_t line = line_at(text);; line = line_at(line.next)) {
        if (place != NULL && line.start == place) {
            fprintf(file, "\n%s%s", section, strchr("\r\n", *place) != NULL ? "" : "\n");
        }
        if (*line.start == '\0') {
            return mv2_draft_finish(&draft);
        }
        is_outdated = line.starts_section ? has_key_of(line, section) : is_outdated;
        if (is_outdated && (line.starts_section || line.is_tuned)) {
            fputs(unwritten, file);
            unwritten = "";
        } else {
            copy_line(file, line);
        }
    }
}
