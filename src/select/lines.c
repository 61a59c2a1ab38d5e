#include "select/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "select/words.h"

/* `text` has room for one byte beyond the limit, and is zeroed. */
static bool read_all(const mv2_layer_t *layer, int file, char *text)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        return mv2_reject(layer, "not a regular file, which every rank could read alike");
    }
    size_t length = 0;
    ssize_t got;
    while ((got = read(file, text + length, MV2_MAX_FILE_BYTES + 1 - length)) != 0) {
        if (got < 0 && errno != EINTR) {
            return mv2_reject(layer, "cannot read it (%s)", strerror(errno));
        }
        length += got < 0 ? 0 : (size_t)got;
    }
    if (length > MV2_MAX_FILE_BYTES) {
        return mv2_reject(layer, "larger than the limit of %d MiB", MV2_MAX_FILE_BYTES >> 20);
    }
    if (strlen(text) != length) {
        return mv2_reject(layer, "has NUL bytes, as UTF-16 and binary files do; save it as plain "
                                 "text or CSV, in UTF-8");
    }
    return true;
}

char *mv2_read_text(const mv2_layer_t *layer)
{
    /* Opening a FIFO would otherwise wait for a writer. */
    const int file = open(layer->file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0) {
        mv2_reject(layer, "cannot open it (%s); a tuning is default, stampede or a file's path",
                   strerror(errno));
        return NULL;
    }
    char *text = calloc(MV2_MAX_FILE_BYTES + 1, 1);
    if (text == NULL) {
        mv2_reject(layer, "out of memory");
    } else if (!read_all(layer, file, text)) {
        free(text);
        text = NULL;
    }
    close(file);
    return text;
}

/* The bytes of the separator at `text`, or 0 if none is there. */
static size_t separator_length(const char *text)
{
    /* In UTF-8: a byte order mark, a no-break space and a zero-width space. */
    static const char *const invisible[] = {"\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"};

    if ((unsigned char)*text < 0x80) {
        return *text == ' ' || *text == '\t' || *text == ',' || *text == ';' || *text == '|' ||
               *text == '"' || *text == '\'';
    }
    for (size_t index = 0; index < MV2_COUNT_OF(invisible); index++) {
        if (strncmp(text, invisible[index], strlen(invisible[index])) == 0) {
            return strlen(invisible[index]);
        }
    }
    return 0;
}

static void split_words(const char *text, const char *end, mv2_line_t *line)
{
    char *out = line->letters;
    bool after_gap = false;

    line->count = 0;
    while (text < end) {
        const size_t gap = separator_length(text);
        if (gap > 0) {
            after_gap = true;
            text += gap;
            continue;
        }
        if (line->count == 0) {
            line->words[line->count++] = out;
        } else if (after_gap && *text != '=' && out[-1] != '=') {
            *out++ = '\0';
            line->words[line->count++] = out;
        }
        after_gap = false;
        *out++ = mv2_lower(*text++);
    }
    *out = '\0';
}

bool mv2_split_line(mv2_layer_t *layer, const char **text, mv2_line_t *line)
{
    const size_t length = strcspn(*text, "#\r\n");
    layer->line++;
    if (length > MV2_MAX_LINE_BYTES) {
        return mv2_reject(layer, "the line is longer than the limit of %d bytes",
                          MV2_MAX_LINE_BYTES);
    }
    split_words(*text, *text + length, line);
    *text += length + strcspn(*text + length, "\r\n");
    *text += **text == '\r';
    *text += **text == '\n';
    return true;
}
