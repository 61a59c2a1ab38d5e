/* A file of rules, with the other lines that it may have: a version, a header and a title. */
#include <string.h>

#include "select/parse.h"
#include "select/words.h"

#define FORMAT_VERSION "1"

enum { MAX_TYPOS = 2 };

/* Those whose names, and whose algorithms' names, a title must not have. The format fixes them, and
 * titles may start with "Scan", "San" or "Sean". */
#define TELLING_COLLECTIVES MV2_UCC_COLLECTIVES

static bool is_version(const mv2_line_t *line)
{
    const char *first = line->words[0];
    return strcmp(first, "version") == 0 || strncmp(first, "version=", strlen("version=")) == 0;
}

static bool check_version(const mv2_layer_t *layer, const mv2_line_t *line)
{
    const char *equals = strchr(line->words[0], '=');
    const char *number = equals != NULL ? equals + 1 : line->words[line->count - 1];

    if (line->count != (equals != NULL ? 1 : 2) || !mv2_is_digits(number)) {
        return mv2_reject(layer, "write the format's version as 'version " FORMAT_VERSION "'");
    }
    return strcmp(number, FORMAT_VERSION) == 0 ||
           mv2_reject(layer,
                      "the file is in format version %.40s, but mv2 " MV2_VERSION
                      " reads only version " FORMAT_VERSION,
                      number);
}

static const char *column_name(size_t column)
{
    if (column == 0) {
        return "collective";
    }
    return column == MV2_ALGORITHM_COLUMN ? "algorithm"
                                          : mv2_keys[column - MV2_FIRST_KEY_COLUMN].name;
}

static bool has_word(const mv2_line_t *line, const char *word)
{
    for (size_t index = 0; index < line->count; index++) {
        if (strcmp(line->words[index], word) == 0) {
            return true;
        }
    }
    return false;
}

/* A title may mention a column or two. */
static bool is_header(const mv2_line_t *line)
{
    size_t named = 0;
    for (size_t column = 0; column < MV2_COLUMN_COUNT; column++) {
        named += has_word(line, column_name(column));
    }
    return named > MV2_COLUMN_COUNT / 2;
}

/* Columns go by position, so under a header in another order they would be misread. */
static bool check_header(const mv2_layer_t *layer, const mv2_line_t *line)
{
    for (size_t column = 0; column < MV2_COLUMN_COUNT; column++) {
        if (column == line->count || strcmp(line->words[column], column_name(column)) != 0) {
            return mv2_reject(
                layer, "the columns must be, in this order: " MV2_COLUMNS_TEXT MV2_REMARK_ADVICE);
        }
    }
    return true;
}

static bool is_rule_word(const char *word)
{
    for (mv2_collective_t collective = 0; collective < TELLING_COLLECTIVES; collective++) {
        if (mv2_algorithm_named(collective, word) != NULL) {
            return true;
        }
    }
    return strpbrk(word, "*=@") != NULL || strstr(word, "..") != NULL;
}

/* Whether the line has no trace of a rule, or of a version. */
static bool is_title(const mv2_line_t *line)
{
    if (line->count == 1 && strcmp(line->words[0], "sep=") == 0) {
        return true; /* Excel's note of the separator */
    }
    for (mv2_collective_t collective = 0; collective < TELLING_COLLECTIVES; collective++) {
        if (mv2_resembles(line->words[0], mv2_collectives[collective].name, MAX_TYPOS)) {
            return false;
        }
    }
    size_t numbers = 0;
    for (size_t index = 0; index < line->count; index++) {
        uint64_t number;
        numbers += index < MV2_ALGORITHM_COLUMN && mv2_parse_size(line->words[index], &number);
        if (is_rule_word(line->words[index])) {
            return false;
        }
    }
    return numbers < 2 && !mv2_resembles(line->words[0], "version", MAX_TYPOS);
}

static bool parse_line(mv2_layer_t *layer, const mv2_line_t *line)
{
    const mv2_collective_t collective = mv2_collective_named(line->words[0]);
    const bool may_be_skipped = layer->rule_count == 0 && is_title(line);
    if (collective != MV2_COLLECTIVE_COUNT && !may_be_skipped) {
        return mv2_parse_rule(layer, collective, line);
    }
    if (is_version(line)) {
        return check_version(layer, line);
    }
    if (is_header(line)) {
        return check_header(layer, line);
    }
    return may_be_skipped || mv2_reject_collective(layer, line->words[0], MV2_REMARK_ADVICE);
}

bool mv2_parse_file(mv2_layer_t *layer, const char *text)
{
    mv2_line_t line;
    uint32_t first_content = 0;

    while (*text != '\0') {
        if (!mv2_split_line(layer, &text, &line) || (line.count > 0 && !parse_line(layer, &line))) {
            return false;
        }
        if (first_content == 0 && line.count > 0 && !is_version(&line) && !is_header(&line)) {
            first_content = layer->line;
        }
    }
    layer->line = first_content;
    if (layer->rule_count == 0 && first_content != 0) {
        return mv2_reject(layer, "this is no rule, and none follows; write " MV2_COLUMNS_TEXT);
    }
    if (layer->rule_count == 0) {
        mv2_warn(layer, "the file has no rules");
    }
    return true;
}
