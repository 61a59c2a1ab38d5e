#include <simgrid/s4u.hpp>

#include <climits>
#include <map>
#include <sys/mman.h>

#include "tools/sim/smpi_costs.hpp"

extern "C" {
#include "tools/sim/machine.h"
#include "tools/sim/smpi_call.h"
}

namespace s4u = simgrid::s4u;

/* Exported, but in no installed header. */
namespace simgrid::smpi
{
class ActorExt
{
  public:
    static xbt::Extension<s4u::Actor, ActorExt> EXTENSION_ID;
    MPI_Comm comm_world() const;
};
} // namespace simgrid::smpi

namespace
{

/* No data is moved, so all ranks share the two buffers. */
struct Call {
    void *source, *target;
    int count, root;
    std::vector<int> shares; /* of `count`, by rank */
    MPI_Datatype type;
};

struct Collective {
    bool has_block_for_each;
    int (*run)(const Call &);
};

const std::map<std::string, Collective> &collectives()
{
    static const std::map<std::string, Collective> all = {
        {"allgather",
         {true,
          [](const Call &c) {
              return PMPI_Allgather(c.source, c.count, c.type, c.target, c.count, c.type,
                                    MPI_COMM_WORLD);
          }}},
        {"allreduce",
         {false,
          [](const Call &c) {
              return PMPI_Allreduce(c.source, c.target, c.count, c.type, MPI_SUM, MPI_COMM_WORLD);
          }}},
        {"alltoall",
         {true,
          [](const Call &c) {
              return PMPI_Alltoall(c.source, c.count, c.type, c.target, c.count, c.type,
                                   MPI_COMM_WORLD);
          }}},
        {"bcast",
         {false,
          [](const Call &c) {
              return PMPI_Bcast(c.source, c.count, c.type, c.root, MPI_COMM_WORLD);
          }}},
        {"reduce",
         {false,
          [](const Call &c) {
              return PMPI_Reduce(c.source, c.target, c.count, c.type, MPI_SUM, c.root,
                                 MPI_COMM_WORLD);
          }}},
        {"reduce_scatter", {false, [](const Call &c) {
                                return PMPI_Reduce_scatter(c.source, c.target, c.shares.data(),
                                                           c.type, MPI_SUM, MPI_COMM_WORLD);
                            }}}};
    return all;
}

MPI_Datatype type_of(uint64_t bytes)
{
    switch (bytes) {
    case 1:
        return MPI_INT8_T;
    case 2:
        return MPI_INT16_T;
    case 4:
        return MPI_FLOAT;
    case 8:
        return MPI_DOUBLE;
    default:
        throw std::invalid_argument("--simgrid takes a --type-size of 1, 2, 4 or 8");
    }
}

void *untouched_buffer(uint64_t bytes)
{
    void *buffer = mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (buffer == MAP_FAILED) {
        throw std::bad_alloc();
    }
    return buffer;
}

Call call_of(const mv2_smpi_call_t &smpi_call, const Collective &collective)
{
    const uint64_t bytes = smpi_call.bytes * (collective.has_block_for_each ? smpi_call.ranks : 1);
    if (bytes > INT_MAX) {
        throw std::invalid_argument("SimGrid's MPI takes buffers of less than 2 GiB");
    }
    const auto count = static_cast<uint32_t>(smpi_call.bytes / smpi_call.element);
    Call call = {untouched_buffer(bytes),
                 untouched_buffer(bytes),
                 static_cast<int>(count),
                 static_cast<int>(smpi_call.root),
                 {},
                 type_of(smpi_call.element)};
    for (uint32_t rank = 0; rank < smpi_call.ranks; rank++) {
        call.shares.push_back(
            static_cast<int>(count / smpi_call.ranks + (rank < count % smpi_call.ranks)));
    }
    return call;
}

void configure(const mv2_smpi_call_t &smpi_call)
{
    const std::string name = smpi_call.name;
    const bool is_selector =
        name == "mvapich2" || name == "ompi" || name == "mpich" || name == "impi";
    smpi_init_options();
    const std::string setting = is_selector ? "coll-selector" : smpi_call.collective;
    s4u::Engine::set_config("smpi/" + setting, name);
    s4u::Engine::set_config("smpi/simulate-computation:no");
    s4u::Engine::set_config("smpi/async-small-thresh", static_cast<int>(MV2_EAGER_LIMIT));
    s4u::Engine::set_config("smpi/send-is-detached-thresh", static_cast<int>(MV2_LONG_MESSAGE));
    s4u::Engine::set_config("contexts/guard-size:0");
}

struct Race {
    Collective collective;
    Call call;
    s4u::BarrierPtr line;
    mv2_outcome_t outcome;
    uint32_t finishers;
    bool surveys_first; /* which saves a second run, where a survey is likely */
};

/* A call in which a selector still sets up communicators is run again. */
void run_rank(Race *race, int rank)
{
    smpi_replay_init("mv2_sim", rank, 0);
    /* As smpirun does. With the placeholder, two-level algorithms find no nodes. */
    MPI_COMM_WORLD = s4u::Actor::self()->extension<simgrid::smpi::ActorExt>()->comm_world();
    race->line->wait();
    if (race->surveys_first) {
        mv2_survey_nodes(MPI_COMM_WORLD);
    }
    for (uint64_t surveys = UINT64_MAX, tries = 0; surveys != mv2_surveys_begun(); tries++) {
        xbt_assert(tries < 3, "the selector sets up communicators in every call");
        race->line->wait();
        surveys = mv2_surveys_begun();
        race->outcome = {};
        race->line->wait();
        const mv2_time_t start = mv2_machine_clock();
        const int status = race->collective.run(race->call);
        xbt_assert(status == MPI_SUCCESS, "SimGrid's MPI returned error %d", status);
        race->outcome.time = mv2_machine_clock() - start;
        race->line->wait();
    }
    race->finishers++;
}

mv2_outcome_t run_race(const mv2_smpi_call_t &smpi_call, const mv2_costs_t *costs)
{
    const auto collective = collectives().find(smpi_call.collective);
    if (collective == collectives().end()) {
        throw std::invalid_argument("--simgrid runs allgather, allreduce, alltoall, bcast, reduce "
                                    "and reduce_scatter only");
    }
    static Race race;
    race = {collective->second,
            call_of(smpi_call, collective->second),
            s4u::Barrier::create(smpi_call.ranks),
            {},
            0,
            !collective->second.has_block_for_each && std::string(smpi_call.name) != "ompi"};
    configure(smpi_call);
    SMPI_init();
    SMPI_app_instance_register("mv2_sim", nullptr, static_cast<int>(smpi_call.ranks));
    mv2_smpi_costs_install(costs, &race.outcome);
    for (uint32_t rank = 0; rank < smpi_call.ranks; rank++) {
        s4u::Actor::init(std::to_string(rank), mv2_host(smpi_call.node_of[rank]))
            ->set_stacksize(256)
            ->start(run_rank, &race, static_cast<int>(rank));
    }
    s4u::Engine::get_instance()->run();
    if (race.finishers < smpi_call.ranks) {
        throw std::runtime_error("SimGrid's algorithm is deadlocked");
    }
    race.outcome.ending = MV2_SIMULATED;
    return race.outcome;
}

} // namespace

mv2_outcome_t mv2_smpi_call_run(const mv2_smpi_call_t *smpi_call, const mv2_costs_t *costs,
                                mv2_error_t *error)
{
    mv2_outcome_t failure = {};
    try {
        return run_race(*smpi_call, costs);
    } catch (const std::invalid_argument &fault) {
        failure.ending = MV2_REFUSED;
        mv2_fail(error, "%s", fault.what());
    } catch (const std::exception &fault) {
        mv2_fail(error, "%s", fault.what());
    }
    return failure;
}
