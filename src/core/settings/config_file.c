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
#define BLANKS " \t"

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

/* In place. Returns the new length. */
static size_t split_into_words(char *text)
{
    char *end = text;
    char *rest = text;
    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        rest += strlen(BYTE_ORDER_MARK);
    }
    while (rest != NULL) {
        char *value = trim(strsep(&rest, "\r\n"));
        cut_comment(value);
        char *name = strsep(&value, "=:");
        if (value != NULL) {
            value = trim(value);
            end = keep(keep(end, trim(name)), value);
        }
    }
    return (size_t)(end - text);
}

/* NULL, or else why it cannot be read. */
static const char *read_text(const char *path, size_t size, char **text)
{
    FILE *stream = fopen(path, "re");
    if (stream == NULL) {
        return strerror(errno);
    }
    const size_t length = (*text = calloc(size + 1, 1)) != NULL ? fread(*text, 1, size, stream) : 0;
    const char *obstacle = *text == NULL || ferror(stream) ? strerror(errno) : NULL;
    fclose(stream);
    return obstacle == NULL && strlen(*text) < length ? "it is not plain text; save it as UTF-8"
                                                      : obstacle;
}

mv2_config_file_t mv2_config_file_read(mv2_error_t *error)
{
    mv2_config_file_t file = {NULL, 0};
    const char *path = getenv("UCC_CONFIG_FILE");
    const char *home = getenv("HOME");
    char usual[PATH_MAX] = "";
    struct stat status;

    if (path == NULL || strcasecmp(path, "auto") == 0) {
        snprintf(usual, sizeof usual, "%s/ucc.conf", home != NULL ? home : "");
        path = usual;
    }
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return file;
    }
    const char *obstacle = (uint64_t)status.st_size > MAX_FILE_BYTES
                               ? "it is longer than 1 MiB"
                               : read_text(path, (size_t)status.st_size, &file.text);
    if (obstacle != NULL) {
        mv2_fail(error, "cannot read the settings in %s: %s", path, obstacle);
    } else {
        file.length = split_into_words(file.text);
    }
    return file;
}

const char *mv2_config_file_value(const mv2_config_file_t *file, const char *name)
{
    const char *found = NULL;
    for (size_t at = 0; at < file->length;) {
        const char *key = file->text + at;
        const char *value = strchr(key, '\0') + 1;
        found = strcmp(key, name) == 0 ? value : found;
        at = (size_t)(strchr(value, '\0') + 1 - file->text);
    }
    return found;
}
