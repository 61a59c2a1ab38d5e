/* What mv2 leaves to Open MPI. report.sh knows how many calls each scenario makes. */
#include "mpi/scenarios/scenario.h"

static void exchange_between_halves(collective_t collective, form_t form)
{
    int sent[MAX_RANKS], received[MAX_RANKS], others;
    arguments_t arguments = {.send = {.address = sent, .type = MPI_INT}, .comm = even_to_odd()};

    MPI_Comm_remote_size(arguments.comm, &others);
    for (int i = 0; i < others; i++) {
        sent[i] = rank;
        arguments.send.counts[i] = 1;
        arguments.send.displacements[i] = i * (int)sizeof(int);
        arguments.send.types[i] = MPI_INT;
    }
    arguments.receive = arguments.send;
    arguments.receive.address = received;
    witness_begin_on(arguments.comm);
    expect_int("the error", run_in_form(collective, &arguments, form, false), MPI_SUCCESS);
    expect_declined();
    for (int i = 0; i < others; i++) {
        expect_int("a rank of the other side", received[i], 2 * i + 1 - rank % 2);
    }
    MPI_Comm_free(&arguments.comm);
}

static void intercommunicator(void)
{
    for (form_t form = 0; form < FORMS; form++) {
        exchange_between_halves(ALLTOALL, form);
        exchange_between_halves(ALLTOALLW, form);
    }
}

/* Open MPI's han, on its first call of each kind, may rewrite the communicator's table. */
static void still_served_afterwards(void)
{
    expect_all_served(MPI_COMM_WORLD);
}

const scenario_t declined_scenarios[] = {
    SCENARIO(intercommunicator),
    SCENARIO(still_served_afterwards),
    {0},
};
