#include "mpi/open_mpi/calls.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "mpi/collectives.h"
#include "mpi/counts.h"
#include "mpi/open_mpi/request.h"
#include "mpi/open_mpi/signatures.h"
#include "mpi/topology.h"

/* Open MPI makes non-blocking calls of its own, as for MPI_Comm_idup, at moments that differ from
 * rank to rank. They cannot be numbered with the program's, and only their caller tells them apart.
 */
static struct binding {
    uintptr_t start, length;
} bindings[MV2_OMPI_FUNCTIONS];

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
    MV2_OMPI_COLLECTIVES(FIND)
    dlclose(libmpi);
    return found;
}

static inline bool is_from_binding(const void *caller, const struct binding *binding)
{
    return (uintptr_t)caller - binding->start < binding->length;
}

static inline int code_of(mv2_communicator_t *communicator, mv2_status_t status)
{
    mv2_communicator_count_call(communicator);
    return status == MV2_OK || status == MV2_EMPTY ? MPI_SUCCESS
                                                   : mv2_communicator_fail(communicator, status);
}

typedef enum form { BLOCKING, NONBLOCKING, PERSISTENT } form_t;

/* Open MPI gives a communicator its topology only after its collectives. False if it has none,
 * which MPI_Neighbor_allgather lets through. */
__attribute__((noinline)) static bool read_graph(mv2_communicator_t *communicator)
{
    mv2_mpi_shape_t *shape = &communicator->shape;
    int kind;

    PMPI_Topo_test(communicator->comm, &kind);
    if (kind == MPI_UNDEFINED) {
        return false;
    }
    mv2_mpi_shape_release(shape);
    mv2_mpi_read_topology(communicator->comm, communicator->team, shape->rank, shape->neighbors);
    shape->has_graph = true;
    return true;
}

static inline mv2_status_t make_request(mv2_communicator_t *communicator,
                                        const mv2_mpi_call_t *call, mv2_arguments_t *arguments,
                                        form_t form, bool is_repeatable, MPI_Request *request)
{
    mv2_task_t *task = NULL;
    arguments->flags |= form == PERSISTENT ? MV2_PERSISTENT : 0;
    const mv2_status_t status = mv2_task_create(communicator->team, arguments, &task);

    if (form == PERSISTENT && (status == MV2_OK || status == MV2_EMPTY)) {
        mv2_request_init(communicator, task, call, request);
    } else if (status != MV2_OK) {
        *request = form == PERSISTENT ? MPI_REQUEST_NULL : (MPI_Request)&ompi_request_empty;
    } else {
        if (is_repeatable) {
            mv2_task_remember(task, mv2_mpi_call_key(call));
        }
        mv2_request_start(communicator, task, request);
    }
    return status;
}

__attribute__((flatten, noinline)) static mv2_status_t serve(mv2_communicator_t *communicator,
                                                             const mv2_mpi_call_t *call,
                                                             form_t form, MPI_Request *request)
{
    mv2_arguments_t arguments;
    bool is_repeatable = false;

    const bool lacks_graph = mv2_collectives[call->collective].has_graph &&
                             !communicator->shape.has_graph && !read_graph(communicator);
    const char *obstacle =
        lacks_graph ? "its communicator has no topology"
                    : mv2_mpi_translate(call, &communicator->shape, &arguments, &is_repeatable);
    mv2_status_t status = MV2_DECLINED;
    if (obstacle == NULL && form == BLOCKING) {
        const mv2_call_key_t key = mv2_mpi_call_key(call);
        status = mv2_run_call(communicator->team, &arguments, is_repeatable ? &key : NULL);
    } else if (obstacle == NULL) {
        status = make_request(communicator, call, &arguments, form, is_repeatable, request);
    }
    if (status == MV2_DECLINED) {
        mv2_communicator_decline(communicator, mv2_collectives[call->collective].name,
                                 obstacle ? obstacle : "UCC_TL_MV2_TUNE gives it a score of 0");
    }
    return status;
}

static inline bool may_be_recent(mv2_communicator_t *communicator, const mv2_mpi_call_t *call)
{
    return mv2_mpi_may_repeat(call) &&
           (!mv2_mpi_is_v_form(call) || mv2_mpi_counts_repeat(call, &communicator->shape));
}

static inline mv2_status_t repeat(mv2_communicator_t *communicator, mv2_mpi_call_t call)
{
    return may_be_recent(communicator, &call)
               ? mv2_repeat_call(communicator->team, mv2_mpi_call_key(&call),
                                 (void *)call.src.buffer, (void *)call.dst.buffer)
               : MV2_UNKNOWN;
}

__attribute__((flatten, noinline)) static mv2_status_t
start(mv2_communicator_t *communicator, const mv2_mpi_call_t *call, MPI_Request *request)
{
    mv2_task_t *task = may_be_recent(communicator, call)
                           ? mv2_task_recall(communicator->team, mv2_mpi_call_key(call),
                                             (void *)call->src.buffer, (void *)call->dst.buffer)
                           : NULL;
    if (task == NULL) {
        return serve(communicator, call, NONBLOCKING, request);
    }
    mv2_request_start(communicator, task, request);
    return MV2_OK;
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
            if ((status = serve(communicator, &call, BLOCKING, NULL)) == MV2_DECLINED) {           \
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
                                        ? start(communicator, &call, request)                      \
                                        : MV2_DECLINED;                                            \
        return status != MV2_DECLINED                                                              \
                   ? code_of(communicator, status)                                                 \
                   : MV2_CALL_ENTRY(mv2_host_entry(communicator, MV2_NONBLOCKING(place)), i##name, \
                                    MV2_PASS(parameters) comm, request);                           \
    }                                                                                              \
                                                                                                   \
    static int name##_init(MV2_DECLARE(parameters) MPI_Comm comm, MPI_Info info,                   \
                           MPI_Request *request, mv2_ompi_module_t *module)                        \
    {                                                                                              \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                           \
        const mv2_mpi_call_t call = mv2_mpi_##name(parameters(MV2_PASSED));                        \
        const mv2_status_t status = serve(communicator, &call, PERSISTENT, request);               \
        return status != MV2_DECLINED                                                              \
                   ? code_of(communicator, status)                                                 \
                   : MV2_CALL_ENTRY(mv2_host_entry(communicator, MV2_PERSISTENT_FORM(place)),      \
                                    name##_init, MV2_PASS(parameters) comm, info, request);        \
    }
MV2_OMPI_COLLECTIVES(DEFINE)

#define LIST(name, place, ...)                                  \
    [place] = (mv2_ompi_function_fn *)(name),                   \
    [MV2_NONBLOCKING(place)] = (mv2_ompi_function_fn *)i##name, \
    [MV2_PERSISTENT_FORM(place)] = (mv2_ompi_function_fn *)name##_init,
mv2_ompi_function_fn *const mv2_serving_functions[MV2_OMPI_FUNCTIONS] = {
    MV2_OMPI_COLLECTIVES(LIST)};
