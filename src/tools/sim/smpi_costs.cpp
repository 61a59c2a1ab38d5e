#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u.hpp>

#include <array>
#include <dlfcn.h>
#include <map>

#include "tools/sim/smpi_costs.hpp"

extern "C" {
#include "tools/sim/machine.h"
}

namespace s4u = simgrid::s4u;

namespace
{

using Links = std::vector<s4u::Link *>;
using Zones = std::unordered_set<s4u::NetZone *>;

const mv2_costs_t *the_costs;
mv2_outcome_t *the_outcome;
std::unordered_map<const s4u::Host *, mv2_memory_t> memories;
uint64_t surveys_begun;
std::unordered_multiset<aid_t> surveying; /* actors, once for each survey that they are in */

double seconds_for(const s4u::Host *host, mv2_work_t work)
{
    const mv2_time_t now = mv2_machine_clock();
    return static_cast<double>(mv2_work_end(the_costs, &memories[host], now, work) - now) * 1e-9;
}

void pay(uint64_t copied, uint64_t reduced)
{
    const double seconds = seconds_for(s4u::this_actor::get_host(), {0, copied, reduced});
    if (seconds > 0) {
        s4u::this_actor::sleep_for(seconds);
    }
}

double sending(size_t bytes, s4u::Host *from, s4u::Host *to)
{
    return seconds_for(from, mv2_work_to_send(the_costs, from == to, bytes));
}

/* SimGrid asks this for short messages only. */
double receiving(size_t bytes, s4u::Host *from, s4u::Host *to)
{
    return seconds_for(to, mv2_work_to_receive(the_costs, from == to, bytes));
}

/* In a node, a message takes no bandwidth, and its latency is stretched to its whole cost. */
double latency_factor(double size, const s4u::Host *from, const s4u::Host *to, const Links &links,
                      const Zones &)
{
    const uint64_t bytes = static_cast<uint64_t>(size) - MV2_ENVELOPE_BYTES;
    if (from != to) {
        the_outcome->network_messages++;
        the_outcome->network_bytes += bytes;
        return mv2_latency_factor(size);
    }
    double latency = 0;
    for (const s4u::Link *link : links) {
        latency += link->get_latency();
    }
    xbt_assert(latency > 0, "the route from %s to itself needs some latency", from->get_cname());
    const double copying =
        bytes < MV2_LONG_MESSAGE ? 0 : seconds_for(to, mv2_work_to_receive(the_costs, true, bytes));
    return (the_costs->shm_latency * 1e-9 + copying) / latency;
}

double bandwidth_factor(double size, const s4u::Host *from, const s4u::Host *to, const Links &,
                        const Zones &)
{
    return from != to ? mv2_bandwidth_factor(size) : 1e9;
}

template <class Function> Function *in_simgrid(Function *, const char *symbol)
{
    void *address = dlsym(RTLD_NEXT, symbol);
    xbt_assert(address != nullptr, "this SimGrid lacks %s", symbol);
    return reinterpret_cast<Function *>(address);
}

uint64_t bytes_of(int count, MPI_Datatype type)
{
    int size = 0;
    PMPI_Type_size(type, &size);
    return static_cast<uint64_t>(std::max(count, 0)) * static_cast<uint64_t>(size);
}

/* Each rank has a handle of its own for a communicator, so they meet by its members. */
std::vector<int> gather_for_nothing(int own, MPI_Comm comm)
{
    struct Meeting {
        s4u::BarrierPtr barrier;
        std::vector<int> values;
    };
    static std::map<std::array<int, 3>, Meeting> meetings;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    int rank = 0;
    int size = 0;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    const int ends[] = {0, size - 1};
    std::array<int, 3> members = {0, 0, size};
    PMPI_Group_translate_ranks(group, 2, ends, world, members.data());

    Meeting &meeting = meetings[members];
    if (meeting.barrier == nullptr) {
        meeting = {s4u::Barrier::create(static_cast<unsigned>(size)),
                   std::vector<int>(static_cast<size_t>(size))};
    }
    meeting.values[static_cast<size_t>(rank)] = own;
    meeting.barrier->wait();
    std::vector<int> all = meeting.values;
    meeting.barrier->wait();
    return all;
}

} // namespace

/* SimGrid has no hooks for what follows. Its library calls these functions by name, so the dynamic
 * linker gives it ours. The tests of agreement fail if a release ever stops doing so. */
#define COPY "_ZN7simgrid4smpi8Datatype4copyEPKviPS1_PviS4_"
#define APPLY "_ZNK7simgrid4smpi2Op5applyEPKvPvPKiPNS0_8DatatypeE"
#define SURVEY "_ZN7simgrid4smpi4Comm8init_smpEv"
#define RING "_ZN7simgrid4smpi15allgather__ringEPKviPNS0_8DatatypeEPviS4_PNS0_4CommE"
#define SPREAD "_ZN7simgrid4smpi27bcast__scatter_LR_allgatherEPviPNS0_8DatatypeEiPNS0_4CommE"

#pragma GCC visibility push(default)
int mv2_copy(const void *, int, MPI_Datatype, void *, int, MPI_Datatype) __asm__(COPY);
void mv2_apply(MPI_Op, const void *, void *, const int *, MPI_Datatype) __asm__(APPLY);
void mv2_survey(MPI_Comm) __asm__(SURVEY);
int mv2_ring(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm) __asm__(RING);
int mv2_spread(void *, int, MPI_Datatype, int, MPI_Comm) __asm__(SPREAD);
#pragma GCC visibility pop

int mv2_copy(const void *source, int source_count, MPI_Datatype source_type, void *target,
             int target_count, MPI_Datatype target_type)
{
    static auto *const copy = in_simgrid(mv2_copy, COPY);
    if (source != target) {
        pay(std::min(bytes_of(source_count, source_type), bytes_of(target_count, target_type)), 0);
    }
    return copy(source, source_count, source_type, target, target_count, target_type);
}

void mv2_apply(MPI_Op op, const void *left, void *right, const int *count, MPI_Datatype type)
{
    static auto *const apply = in_simgrid(mv2_apply, APPLY);
    pay(0, bytes_of(*count, type));
    apply(op, left, right, count, type);
}

void mv2_survey(MPI_Comm comm)
{
    static auto *const survey = in_simgrid(mv2_survey, SURVEY);
    surveys_begun++;
    surveying.insert(s4u::this_actor::get_pid());
    survey(comm);
    surveying.erase(surveying.find(s4u::this_actor::get_pid()));
}

/* A survey is never timed. Its ring would take minutes to simulate on thousands of ranks, and would
 * lose what is sent to a rank that has not begun the survey, as that rank still moves no data. */
int mv2_ring(const void *source, int source_count, MPI_Datatype source_type, void *target,
             int target_count, MPI_Datatype target_type, MPI_Comm comm)
{
    static auto *const ring = in_simgrid(mv2_ring, RING);
    if (surveying.count(s4u::this_actor::get_pid()) == 0) {
        return ring(source, source_count, source_type, target, target_count, target_type, comm);
    }
    const std::vector<int> all = gather_for_nothing(*static_cast<const int *>(source), comm);
    std::copy(all.begin(), all.end(), static_cast<int *>(target));
    return MPI_SUCCESS;
}

int mv2_spread(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    static auto *const spread = in_simgrid(mv2_spread, SPREAD);
    if (surveying.count(s4u::this_actor::get_pid()) == 0) {
        return spread(buffer, count, type, root, comm);
    }
    int *value = static_cast<int *>(buffer);
    *value = gather_for_nothing(*value, comm)[static_cast<size_t>(root)];
    return MPI_SUCCESS;
}

void mv2_smpi_costs_install(const mv2_costs_t *costs, mv2_outcome_t *outcome)
{
    the_costs = costs;
    the_outcome = outcome;
    smpi_register_op_cost_callback(SmpiOperation::SEND, sending);
    smpi_register_op_cost_callback(SmpiOperation::ISEND, sending);
    smpi_register_op_cost_callback(SmpiOperation::RECV, receiving);
    auto *network = s4u::Engine::get_instance()->get_netzone_root()->get_network_model();
    network->set_lat_factor_cb(latency_factor);
    network->set_bw_factor_cb(bandwidth_factor);
}

void mv2_survey_nodes(MPI_Comm comm)
{
    mv2_survey(comm);
}

uint64_t mv2_surveys_begun()
{
    return surveys_begun;
}
