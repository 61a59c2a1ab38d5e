#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool mv2_fail(mv2_error_t *error, const char *format, ...)
{
    if (!mv2_failed(error)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->text, sizeof error->text, format, arguments);
        va_end(arguments);
    }
    return false;
}
