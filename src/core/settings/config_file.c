#include "core/settings/config_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/numbers.h"

#define MAX_FILE_BYTES MV2_MIB
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\v\f"

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = strchr(text, '\0'); end > text && strchr(BLANKS, end[-1]) != NULL;) {
        *--end = '\0';
    }
    return text;
}

/* Behind a value, only a semicolon after a blank starts one: TUNE has # between its tokens. */
static void cut_comment(char *line)
{
    for (char *at = line; *at != '\0'; at++) {
        if ((at == line && *at == '#') || (*at == ';' && (at == line || strchr(BLANKS, at[-1])))) {
            *at = '\0';
            return;
        }
    }
}

static char *keep(char *end, const char *word)
{
    const size_t bytes = strlen(word) + 1;
    return (char *)memmove(end, word, bytes) + bytes;
}

/* In place, and without the lines of sections, which are for other layers' teams. Returns the
 * number of the first line that makes no sense, or 0. */
static unsigned split_into_words(mv2_config_file_t *file)
{
    char *end = file->text;
    char *rest = file->text;
    bool in_section = false;
    unsigned bad_line = 0;

    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        rest += strlen(BYTE_ORDER_MARK);
    }
    for (unsigned number = 1; rest != NULL; number++) {
        char *line = trim(strsep(&rest, "\n"));
        cut_comment(line);
        if (line[0] == '[' && strchr(line, ']') != NULL) {
            in_section = line[1] != ']';
        } else if (line[0] != '\0') {
            char *name = strsep(&line, "=:");
            if (line == NULL || strstr(name, "UCC_") == NULL) {
                bad_line = bad_line != 0 ? bad_line : number;
            } else if (!in_section) {
                const char *value = trim(line);
                end = keep(keep(end, trim(name)), value);
            }
        }
    }
    file->length = (size_t)(end - file->text);
    return bad_line;
}

/* NULL, with the `*obstacle`, if it cannot be read. */
static char *read_text(const char *path, size_t size, const char **obstacle)
{
    if (size > MAX_FILE_BYTES) {
        *obstacle = "it is longer than 1 MiB";
        return NULL;
    }
    FILE *stream = fopen(path, "re");
    if (stream == NULL) {
        *obstacle = strerror(errno);
        return NULL;
    }
    char *text = calloc(size + 1, 1);
    const size_t length = text != NULL ? fread(text, 1, size, stream) : 0;
    const bool failed = text == NULL || ferror(stream);
    if (failed || strlen(text) < length) {
        *obstacle = failed ? strerror(errno) : "it is not plain text; save it as UTF-8";
        free(text);
        text = NULL;
    }
    fclose(stream);
    return text;
}

mv2_config_file_t mv2_config_file_read(mv2_error_t *error)
{
    mv2_config_file_t file = {NULL, 0};
    const char *path = getenv("UCC_CONFIG_FILE");
    const char *home = getenv("HOME");
    char usual[PATH_MAX];
    struct stat status;

    if (path == NULL || strcasecmp(path, "auto") == 0) {
        if (home == NULL) {
            return file;
        }
        snprintf(usual, sizeof usual, "%s/ucc.conf", home);
        path = usual;
    }
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return file;
    }
    const char *obstacle;
    if ((file.text = read_text(path, (size_t)status.st_size, &obstacle)) == NULL) {
        mv2_fail(error, "cannot read the settings in %s: %s", path, obstacle);
        return file;
    }
    const unsigned bad_line = split_into_words(&file);
    if (bad_line != 0) {
        mv2_fail(error, "%s:%u: write UCC_NAME=VALUE, a [section], or a comment behind #", path,
                 bad_line);
    }
    return file;
}

const char *mv2_config_file_value(const mv2_config_file_t *file, const char *name,
                                  mv2_error_t *error)
{
    const char *found = NULL;
    for (size_t at = 0; at < file->length;) {
        const char *key = file->text + at;
        const char *value = strchr(key, '\0') + 1;
        if (strcmp(key, name) == 0) {
            if (found != NULL) {
                mv2_fail(error, "UCC's configuration file sets %s twice", name);
            }
            found = value;
        }
        at = (size_t)(strchr(value, '\0') + 1 - file->text);
    }
    return found;
}
