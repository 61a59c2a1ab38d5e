/* The libucc releases whose private layout abi.h describes. */
#ifndef MV2_UCC_TL_VERSIONS_H
#define MV2_UCC_TL_VERSIONS_H

#include <stdbool.h>

#define MV2_SUPPORTED_UCC "1.8"

static inline bool mv2_supports_ucc(unsigned major, unsigned minor)
{
    return major == 1 && minor == 8;
}

#endif
