/* Preloaded, it makes the first barrier take more than a second. */
#include <dlfcn.h>
#include <ucc/api/ucc.h>
#include <unistd.h>

__attribute__((visibility("default"))) ucc_status_t
ucc_collective_init(ucc_coll_args_t *coll_args, ucc_coll_req_h *request, ucc_team_h team)
{
    static unsigned barriers;
    __typeof__(ucc_collective_init) *real = dlsym(RTLD_NEXT, "ucc_collective_init");
    /* The one before it is never posted: it only shows whether barriers are declined. */
    if (coll_args->coll_type == UCC_COLL_TYPE_BARRIER && ++barriers == 2) {
        usleep(1100000);
    }
    return real(coll_args, request, team);
}
