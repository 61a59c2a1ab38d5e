/* Keeps AddressSanitizer from reporting what is UCC's or UCX's doing. */
#include <stdbool.h>
#include <stdlib.h>

__attribute__((weak)) void __asan_init(void);
__attribute__((visibility("default"))) const char *__lsan_default_options(void);
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

/* UCX probes a peer with a process_vm_readv that overwrites its own iovec, which ASan then follows.
 */
__attribute__((constructor)) static void keep_ucx_from_probing(void)
{
    if (__asan_init != NULL) {
        setenv("UCX_TLS", "^cma", false);
    }
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

/* UCC frees neither the event that triggers a post, nor its own subscription to that event. */
const char *__lsan_default_suppressions(void)
{
    return "leak:ucc_ee_set_event_internal\nleak:ucc_event_manager_subscribe\n";
}
