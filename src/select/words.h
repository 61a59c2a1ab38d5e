/* Single words: reading numbers, comparing spellings, and joining words for messages. */
#ifndef MV2_SELECT_WORDS_H
#define MV2_SELECT_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads digits and an optional unit (k, kb or kib; likewise m, g and t; or b), and moves `*text`
 * past them. False if there are no digits, or the value is beyond MV2_MAX_BYTES. */
bool mv2_scan_size(const char **text, uint64_t *value);

/* Whether all of `word` is one such number. */
bool mv2_parse_size(const char *word, uint64_t *value);

bool mv2_is_digits(const char *word);

/* ASCII only, whatever the program's locale. */
static inline char mv2_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Whether at most `typos` letters added, dropped or changed turn `word` into `name`. */
bool mv2_resembles(const char *word, const char *name, unsigned typos);

/* Adds to a string as much as fits. */
void mv2_append(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Names with commas between them. Starts out zeroed. */
typedef struct mv2_names {
    char text[400];
} mv2_names_t;

void mv2_names_add(mv2_names_t *names, const char *name);

#endif
