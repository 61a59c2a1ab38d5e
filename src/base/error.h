/* An error is a sentence for the user, written once, where its cause is known. */
#ifndef MV2_BASE_ERROR_H
#define MV2_BASE_ERROR_H

#include <stdbool.h>

enum { MV2_ERROR_CAPACITY = 1024 };

/* Starts out zeroed. */
typedef struct mv2_error {
    char text[MV2_ERROR_CAPACITY];
} mv2_error_t;

/* Keeps the first error only. Returns false, so that a caller can return the result. */
bool mv2_fail(mv2_error_t *error, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

static inline bool mv2_failed(const mv2_error_t *error)
{
    return error->text[0] != '\0';
}

#endif
