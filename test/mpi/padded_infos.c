/* Preloaded into PRRTE's daemons. When jobs connect across hosts, those of 3.0.14 free more entries
 * of an array than they have made, with or without mv2, and often crash. This leaves them room. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/pmix_abi.h"

enum { SPARE = 64 };

__attribute__((visibility("default"))) pmix_info_t *PMIx_Info_create(size_t count);

pmix_info_t *PMIx_Info_create(size_t count)
{
    __typeof__(&PMIx_Info_create) create = dlsym(RTLD_NEXT, "PMIx_Info_create");
    pmix_info_t *made = create(count);
    pmix_info_t *padded = made != NULL ? calloc(count + SPARE, sizeof *padded) : NULL;

    if (padded != NULL) {
        memcpy(padded, made, count * sizeof *made);
    }
    free(made);
    return padded;
}
