#include "select/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "plan/call.h"

/* The power of two that the unit at `*text` stands for. */
static unsigned scan_unit(const char **text)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = memchr(prefixes, **text, sizeof prefixes - 1);
    if (prefix != NULL) {
        *text += strncmp(*text + 1, "ib", 2) == 0 ? 2 : 1;
    }
    *text += **text == 'b';
    return prefix != NULL ? 10 * (unsigned)(prefix - prefixes + 1) : 0;
}

bool mv2_scan_size(const char **text, uint64_t *value)
{
    const char *start = *text;
    uint64_t number = 0;
    for (; isdigit((unsigned char)**text) && number <= MV2_MAX_BYTES; ++*text) {
        number = 10 * number + (uint64_t)(**text - '0');
    }
    if (*text == start) {
        return false;
    }
    const unsigned shift = scan_unit(text);
    *value = number << shift;
    return number <= MV2_MAX_BYTES >> shift;
}

bool mv2_parse_size(const char *word, uint64_t *value)
{
    return mv2_scan_size(&word, value) && *word == '\0';
}

bool mv2_is_digits(const char *word)
{
    return *word != '\0' && word[strspn(word, "0123456789")] == '\0';
}

bool mv2_resembles(const char *word, const char *name, unsigned typos)
{
    while (*word != '\0' && *word == *name) {
        word++;
        name++;
    }
    if (*word == '\0' || *name == '\0') {
        return strlen(word) + strlen(name) <= typos;
    }
    return typos > 0 &&
           (mv2_resembles(word + 1, name + 1, typos - 1) ||
            mv2_resembles(word + 1, name, typos - 1) || mv2_resembles(word, name + 1, typos - 1));
}

void mv2_append(char *text, size_t capacity, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

void mv2_names_add(mv2_names_t *names, const char *name)
{
    mv2_append(names->text, sizeof names->text, "%s%s", names->text[0] ? ", " : "", name);
}
