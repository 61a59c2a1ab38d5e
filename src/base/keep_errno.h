/* errno belongs to the program, which may have left a value there before it called mv2. */
#ifndef MV2_BASE_KEEP_ERRNO_H
#define MV2_BASE_KEEP_ERRNO_H

#include <errno.h>

static inline void mv2_restore_errno(const int *kept)
{
    errno = *kept;
}

/* However the enclosing block is left, errno then has the value that it has here. */
#define MV2_KEEP_ERRNO() \
    __attribute__((cleanup(mv2_restore_errno), unused)) const int kept_errno = errno

#endif
