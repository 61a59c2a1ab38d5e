#include "mpi/open_mpi/calls.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "mpi/collectives.h"
#include "mpi/open_mpi/host_progress.h"
#include "mpi/open_mpi/request.h"
#include "mpi/open_mpi/signatures.h"

/* Open MPI makes non-blocking calls of its own, as for MPI_Comm_idup, at moments that differ from
 * rank to rank. They cannot be numbered with the program's, and only their caller tells them apart.
 */
static struct binding {
    uintptr_t start, length;
} bindings[MV2_OMPI_KINDS];

static bool find_binding(void *libmpi, const char *collective, struct binding *binding)
{
    char name[64];
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;

    snprintf(name, sizeof name, "PMPI_I%s", collective);
    const void *start = dlsym(libmpi, name);
    if (start == NULL || !dladdr1(start, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol) {
        return false;
    }
    *binding = (struct binding){(uintptr_t)start, symbol->st_size};
    return binding->length > 0;
}

bool mv2_find_bindings(void)
{
    Dl_info owner;
    void *libmpi = dladdr(&mca_coll_base_module_t_class, &owner)
                       ? dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (libmpi == NULL) {
        return false;
    }
    bool found = true;
#define FIND(name, place, ...) found = found && find_binding(libmpi, #name, &bindings[place]);
    MV2_SERVED_COLLECTIVES(FIND)
    dlclose(libmpi);
    return found;
}

static inline bool is_from_binding(const void *caller, const struct binding *binding)
{
    return (uintptr_t)caller - binding->start < binding->length;
}

static inline int code_of(mv2_communicator_t *communicator, mv2_status_t status)
{
    /* A rank that never has to wait must still move the messages that Open MPI has pending. */
    if (__builtin_expect(++communicator->calls == 0, 0)) {
        mv2_host_progress();
    }
    return status == MV2_OK || status == MV2_EMPTY ? MPI_SUCCESS
                                                   : mv2_communicator_fail(communicator, status);
}

/* It blocks if there is no `request`. */
__attribute__((flatten, noinline)) static mv2_status_t
serve(mv2_communicator_t *communicator, const mv2_mpi_call_t *call, MPI_Request *request)
{
    mv2_arguments_t arguments;
    bool is_repeatable = false;
    mv2_status_t status = MV2_DECLINED;
    const char *obstacle =
        mv2_mpi_translate(call, communicator->rank, communicator->size, &arguments, &is_repeatable);

    if (obstacle == NULL && request != NULL) {
        status = mv2_request_start(communicator, &arguments, request);
    } else if (obstacle == NULL) {
        const mv2_call_key_t key = mv2_mpi_call_key(call);
        status = mv2_run_call(communicator->team, &arguments, is_repeatable ? &key : NULL);
    }
    if (status == MV2_DECLINED) {
        mv2_communicator_decline(communicator, mv2_collectives[call->collective].name,
                                 obstacle ? obstacle : "UCC_TL_MV2_TUNE gives it a score of 0");
    }
    return status;
}

static inline mv2_status_t repeat(const mv2_communicator_t *communicator, mv2_mpi_call_t call)
{
    return mv2_mpi_may_repeat(&call)
               ? mv2_repeat_call(communicator->team, mv2_mpi_call_key(&call),
                                 (void *)call.src.buffer, (void *)call.dst.buffer)
               : MV2_UNKNOWN;
}

/* The blocking form is flattened, as calls between modules would be a tenth of a short one. */
#define DEFINE(name, place, parameters, title)                                                     \
    __attribute__((flatten)) static int name(MV2_DECLARE(parameters) MPI_Comm comm,                \
                                             mv2_ompi_module_t *module)                            \
    {                                                                                              \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                           \
        mv2_status_t status = repeat(communicator, mv2_mpi_##name(parameters(MV2_PASSED)));        \
        if (status == MV2_UNKNOWN) {                                                               \
            const mv2_mpi_call_t call = mv2_mpi_##name(parameters(MV2_PASSED));                    \
            if ((status = serve(communicator, &call, NULL)) == MV2_DECLINED) {                     \
                mv2_communicator_enter_host(communicator);                                         \
                return mv2_communicator_leave_host(                                                \
                    communicator, MV2_CALL_ENTRY(mv2_host_entry(communicator, place), name,        \
                                                 MV2_PASS(parameters) comm));                      \
            }                                                                                      \
        }                                                                                          \
        return code_of(communicator, status);                                                      \
    }                                                                                              \
                                                                                                   \
    static int i##name(MV2_DECLARE(parameters) MPI_Comm comm, MPI_Request *request,                \
                       mv2_ompi_module_t *module)                                                  \
    {                                                                                              \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                           \
        const mv2_mpi_call_t call = mv2_mpi_##name(parameters(MV2_PASSED));                        \
        const mv2_status_t status = is_from_binding(__builtin_return_address(0), &bindings[place]) \
                                        ? serve(communicator, &call, request)                      \
                                        : MV2_DECLINED;                                            \
        return status != MV2_DECLINED                                                              \
                   ? code_of(communicator, status)                                                 \
                   : MV2_CALL_ENTRY(mv2_host_entry(communicator, MV2_NONBLOCKING(place)), i##name, \
                                    MV2_PASS(parameters) comm, request);                           \
    }
MV2_SERVED_COLLECTIVES(DEFINE)

#define LIST(name, place, ...)                \
    [place] = (mv2_ompi_function_fn *)(name), \
    [MV2_NONBLOCKING(place)] = (mv2_ompi_function_fn *)i##name,
mv2_ompi_function_fn *const mv2_serving_functions[MV2_OMPI_FUNCTIONS] = {
    MV2_SERVED_COLLECTIVES(LIST)};
