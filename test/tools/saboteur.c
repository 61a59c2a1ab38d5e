/* Preloaded, it turns sums of floats into maxima, as a faulty team layer might. */
#include <dlfcn.h>
#include <ucc/api/ucc.h>

__attribute__((visibility("default"))) ucc_status_t
ucc_collective_init(ucc_coll_args_t *coll_args, ucc_coll_req_h *request, ucc_team_h team)
{
    __typeof__(ucc_collective_init) *real = dlsym(RTLD_NEXT, "ucc_collective_init");
    ucc_coll_args_t changed = *coll_args;
    if (changed.op == UCC_OP_SUM && changed.dst.info.datatype == UCC_DT_FLOAT32) {
        changed.op = UCC_OP_MAX;
    }
    return real(&changed, request, team);
}
