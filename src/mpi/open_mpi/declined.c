#include "mpi/open_mpi/declined.h"

#include "mpi/open_mpi/communicator.h"
#include "mpi/open_mpi/signatures.h"

static mv2_ompi_entry_t count_call(mv2_ompi_module_t *module, int place, const char *collective)
{
    const mv2_communicator_t *communicator = (const mv2_communicator_t *)module;
    mv2_communicator_decline(communicator, collective, communicator->obstacle);
    return mv2_host_entry(communicator, (size_t)place);
}

#define DEFINE(name, place, parameters, title)                                                     \
    static int pass_##name(MV2_DECLARE(parameters) MPI_Comm comm, mv2_ompi_module_t *module)       \
    {                                                                                              \
        const mv2_ompi_entry_t host = count_call(module, place, title);                            \
        mv2_communicator_t *communicator = (mv2_communicator_t *)module;                           \
        mv2_communicator_enter_host(communicator);                                                 \
        return mv2_communicator_leave_host(                                                        \
            communicator, MV2_CALL_ENTRY(host, pass_##name, MV2_PASS(parameters) comm));           \
    }                                                                                              \
                                                                                                   \
    static int pass_i##name(MV2_DECLARE(parameters) MPI_Comm comm, MPI_Request *request,           \
                            mv2_ompi_module_t *module)                                             \
    {                                                                                              \
        const mv2_ompi_entry_t host = count_call(module, MV2_NONBLOCKING(place), title);           \
        return MV2_CALL_ENTRY(host, pass_i##name, MV2_PASS(parameters) comm, request);             \
    }                                                                                              \
                                                                                                   \
    static int pass_##name##_init(MV2_DECLARE(parameters) MPI_Comm comm, MPI_Info info,            \
                                  MPI_Request *request, mv2_ompi_module_t *module)                 \
    {                                                                                              \
        const mv2_ompi_entry_t host = count_call(module, MV2_PERSISTENT_FORM(place), title);       \
        return MV2_CALL_ENTRY(host, pass_##name##_init, MV2_PASS(parameters) comm, info, request); \
    }
MV2_OMPI_COLLECTIVES(DEFINE)

#define LIST(name, place, ...)                                       \
    [place] = (mv2_ompi_function_fn *)pass_##name,                   \
    [MV2_NONBLOCKING(place)] = (mv2_ompi_function_fn *)pass_i##name, \
    [MV2_PERSISTENT_FORM(place)] = (mv2_ompi_function_fn *)pass_##name##_init,
mv2_ompi_function_fn *const mv2_declining_functions[MV2_OMPI_FUNCTIONS] = {
    MV2_OMPI_COLLECTIVES(LIST)};
