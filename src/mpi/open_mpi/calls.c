#include "mpi/open_mpi/calls.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "mpi/arguments.h"
#include "mpi/open_mpi/request.h"
#include "mpi/open_mpi/signatures.h"

#define SCORE_OF_0 "UCC_TL_MV2_TUNE gives it a score of 0"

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
        opal_progress();
    }
    return status == MV2_OK || status == MV2_EMPTY ? MPI_SUCCESS
                                                   : mv2_communicator_fail(communicator, status);
}

/* Reads the call, and returns what comes of `attempt` unless all ranks decline it. */
#define SERVE(name, parameters, title, attempt)                                      \
    mv2_mpi_call_t call = {.rank = communicator->rank, .ranks = communicator->size}; \
    mv2_mpi_read_##name(parameters(MV2_PASSED) & call);                              \
    const mv2_status_t status = call.obstacle == NULL ? (attempt) : MV2_DECLINED;    \
    if (__builtin_expect(status != MV2_DECLINED, 1)) {                               \
        return code_of(communicator, status);                                        \
    }                                                                                \
    mv2_communicator_decline(communicator, title, call.obstacle ? call.obstacle : SCORE_OF_0)

/* A blocking call is flattened, so that the core's code is cut down to one collective's. */
#define DEFINE(name, place, parameters, title)                                               \
    __attribute__((flatten)) static int name(parameters(MV2_DECLARED) MPI_Comm comm,         \
                                             mv2_ompi_module_t *module)                      \
    {                                                                                        \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                     \
        SERVE(name, parameters, title, mv2_run_call(communicator->team, &call.arguments));   \
        return MV2_CALL_ENTRY(communicator->host[place], name, parameters(MV2_PASSED) comm); \
    }                                                                                        \
                                                                                             \
    static int i##name(parameters(MV2_DECLARED) MPI_Comm comm, MPI_Request *request,         \
                       mv2_ompi_module_t *module)                                            \
    {                                                                                        \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                     \
        if (is_from_binding(__builtin_return_address(0), &bindings[place])) {                \
            SERVE(name, parameters, title,                                                   \
                  mv2_request_start(communicator, &call.arguments, request));                \
        }                                                                                    \
        return MV2_CALL_ENTRY(communicator->host[MV2_NONBLOCKING(place)], i##name,           \
                              parameters(MV2_PASSED) comm, request);                         \
    }
MV2_SERVED_COLLECTIVES(DEFINE)

#define LIST(name, place, ...)                \
    [place] = (mv2_ompi_function_fn *)(name), \
    [MV2_NONBLOCKING(place)] = (mv2_ompi_function_fn *)i##name,
mv2_ompi_function_fn *const mv2_serving_functions[MV2_OMPI_FUNCTIONS] = {
    MV2_SERVED_COLLECTIVES(LIST)};
