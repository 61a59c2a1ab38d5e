/* Preloaded, it makes the kernel refuse what UCX is asked to register, as when a process has
 * reached `ulimit -l`. A limit that is low all the time would starve UCX of its own buffers too. */
#include <dlfcn.h>
#include <sys/resource.h>
#include <ucp/api/ucp.h>

__attribute__((visibility("default"))) ucs_status_t
ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params, ucp_mem_h *memh_p)
{
    __typeof__(ucp_mem_map) *real = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_mem_map");
    struct rlimit limit;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){.rlim_cur = 65536, .rlim_max = limit.rlim_max});
    const ucs_status_t status = real(context, params, memh_p);
    setrlimit(RLIMIT_MEMLOCK, &limit);
    return status;
}
