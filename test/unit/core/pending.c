/* The work for a pending call does not grow with the number of pending calls.
 *
 * All ranks are contexts of this process and take turns, and the core is compiled to count its
 * basic blocks. So the counts are the same on a busy machine. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "algos/registry.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "core/mv2.h"

enum { RANKS = 4, LATE = RANKS - 1, ADDRESS_BYTES = 4096 };

static _Thread_local uint64_t blocks;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's name. */
void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void)
{
    blocks++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct call {
    int32_t in[RANKS], out[RANKS];
    bool ended;
} call_t;

typedef struct rank {
    uint32_t index;
    mv2_context_t *context;
    mv2_status_t connected;
    const void *contribution; /* to an allgather */
    char address[ADDRESS_BYTES];
    mv2_team_t **teams;
    call_t *calls;
} rank_t;

static rank_t ranks[RANKS];
static mv2_settings_t settings;
static pthread_barrier_t meeting;
static uint64_t under_way, keys;

static bool allgather(void *argument, const void *own, void *all, size_t bytes)
{
    ((rank_t *)argument)->contribution = own;
    pthread_barrier_wait(&meeting);
    for (size_t rank = 0; rank < RANKS; rank++) {
        memmove((char *)all + rank * bytes, ranks[rank].contribution, bytes);
    }
    pthread_barrier_wait(&meeting);
    return true;
}

static const void *address_of(const void *argument, uint32_t rank)
{
    (void)argument;
    return ranks[rank].address;
}

static void *connect_rank(void *argument)
{
    rank_t *rank = argument;
    rank->connected = mv2_context_connect(rank->context, (mv2_addresses_t){address_of, NULL});
    return NULL;
}

static void on_error(mv2_status_t status)
{
    (void)status;
    abort();
}

static void on_end(mv2_task_t *task, mv2_status_t status)
{
    assert_int_equal(status, MV2_OK);
    (*(call_t **)mv2_task_room(task))->ended = true;
    under_way--;
    mv2_task_free(task);
}

static void take_turns(void)
{
    for (rank_t *rank = ranks; rank < ranks + RANKS; rank++) {
        mv2_progress(rank->context);
        mv2_serve_peers(rank->context);
    }
}

static void open_job(bool shared_memory)
{
    static const bool threaded = false;
    pthread_t threads[RANKS];
    mv2_error_t error = {0};

    mv2_settings_read(&settings, "", &error);
    settings.shm = shared_memory;
    settings.cma = false;
    for (uint32_t index = 0; index < RANKS; index++) {
        const mv2_front_end_t front_end = {.rank = index,
                                           .size = RANKS,
                                           .allgather = allgather,
                                           .argument = &ranks[index],
                                           .threaded = &threaded,
                                           .task_room = sizeof(call_t *),
                                           .on_error = on_error,
                                           .on_wait = take_turns,
                                           .on_end = on_end};
        ranks[index] = (rank_t){index, .context = mv2_context_open(&settings, &front_end)};
        assert_true(mv2_context_address(ranks[index].context, NULL) <= ADDRESS_BYTES);
        mv2_context_address(ranks[index].context, ranks[index].address);
    }
    pthread_barrier_init(&meeting, NULL, RANKS);
    for (size_t index = 0; index < RANKS; index++) {
        assert_int_equal(pthread_create(&threads[index], NULL, connect_rank, &ranks[index]), 0);
    }
    for (size_t index = 0; index < RANKS; index++) {
        pthread_join(threads[index], NULL);
        assert_int_equal(ranks[index].connected, MV2_OK);
    }
    pthread_barrier_destroy(&meeting);
}

static int open_in_node(void **state)
{
    (void)state;
    open_job(true);
    return 0;
}

static int open_over_ucx(void **state)
{
    (void)state;
    open_job(false);
    return 0;
}

static int close_job(void **state)
{
    (void)state;
    for (rank_t *rank = ranks; rank < ranks + RANKS; rank++) {
        mv2_context_close(rank->context);
    }
    mv2_settings_release(&settings);
    return 0;
}

typedef struct load {
    mv2_collective_t collective;
    uint32_t flags;
    uint32_t calls_per_team; /* 0: all are on one team */
    bool one_by_one;         /* the late rank ends each call before it starts the next */
    bool scrambled;          /* it takes the teams, or tagged calls, in an order of its own */
    bool overtaken;          /* now and then the late rank passes the others in a blocking call */
} load_t;

static int32_t input(uint32_t rank, uint32_t call, uint32_t block)
{
    return (int32_t)(100 * call + 10 * rank + block);
}

static mv2_arguments_t arguments_for(mv2_collective_t collective, call_t *call)
{
    static const int counts[RANKS] = {1, 1, 1, 1};
    static const int places[RANKS] = {0, 1, 2, 3};
    static const mv2_typed_block_t typed[RANKS] = {
        {0, 4, NULL}, {4, 4, NULL}, {8, 4, NULL}, {12, 4, NULL}};
    const bool is_typed = collective == MV2_ALLTOALLW || collective == MV2_NEIGHBOR_ALLTOALLW;
    const mv2_side_t side = {.element = sizeof(int32_t),
                             .count = 1,
                             .counts = counts,
                             .displacements = places,
                             .blocks = is_typed ? typed : NULL};
    mv2_arguments_t arguments = {.collective = collective,
                                 .src = side,
                                 .dst = side,
                                 .type = MV2_INT32,
                                 .operation = MV2_SUM};
    arguments.src.buffer = call->in;
    arguments.dst.buffer = call->out;
    return arguments;
}

static void check_result(mv2_collective_t collective, uint32_t rank, uint32_t number)
{
    const call_t *call = &ranks[rank].calls[number];
    const mv2_collective_t kind = mv2_lender_of(collective);
    const bool splits = kind == MV2_REDUCE_SCATTER || kind == MV2_ALLTOALL ||
                        kind == MV2_ALLTOALLV || kind == MV2_NEIGHBOR_ALLTOALL ||
                        kind == MV2_NEIGHBOR_ALLTOALLV;
    const bool is_idle = rank != 0 && (collective == MV2_REDUCE || collective == MV2_GATHER ||
                                       collective == MV2_GATHERV);
    const uint32_t peers = kind == MV2_SCAN ? rank + (collective == MV2_SCAN) : RANKS;
    int32_t sum = 0;

    assert_true(call->ended);
    if (collective == MV2_BCAST) {
        assert_int_equal(call->in[0], input(0, number, 0));
    } else if (collective == MV2_SCATTER || collective == MV2_SCATTERV) {
        assert_int_equal(call->out[0], input(0, number, rank));
    } else if ((mv2_collectives[collective].sized || mv2_collectives[collective].varying) &&
               !is_idle) {
        for (uint32_t peer = 0; peer < peers; peer++) {
            const int32_t sent = input(peer, number, splits ? rank : 0);
            sum += sent;
            assert_true(mv2_collectives[collective].reduces || call->out[peer] == sent);
        }
        assert_true(!mv2_collectives[collective].reduces || call->out[0] == sum);
    }
}

static void start(mv2_team_t *team, const mv2_arguments_t *arguments, call_t *call)
{
    mv2_task_t *task;
    assert_int_equal(mv2_task_create(team, arguments, &task), MV2_OK);
    *(call_t **)mv2_task_room(task) = call;
    under_way++;
    const mv2_status_t status = mv2_task_start(task, MV2_IN_BACKGROUND);
    if (status != MV2_IN_PROGRESS) {
        on_end(task, status);
    }
}

static void post(const load_t *load, const rank_t *rank, uint32_t number)
{
    call_t *call = &rank->calls[number];
    mv2_arguments_t arguments = arguments_for(load->collective, call);

    for (uint32_t block = 0; block < RANKS; block++) {
        call->in[block] = input(rank->index, number, block);
    }
    arguments.flags = load->flags;
    arguments.tag = number;
    start(rank->teams[load->calls_per_team ? number / load->calls_per_team : 0], &arguments, call);
}

/* One thread has only one rank block. */
static void overtake(uint32_t team)
{
    call_t calls[RANKS] = {0};
    const mv2_arguments_t barrier = arguments_for(MV2_BARRIER, calls);

    for (size_t rank = 0; rank < LATE; rank++) {
        start(ranks[rank].teams[team], &barrier, &calls[rank]);
    }
    assert_int_equal(mv2_run_call(ranks[LATE].teams[team], &barrier, NULL), MV2_OK);
    for (size_t rank = 0; rank < LATE; rank++) {
        while (!calls[rank].ended) {
            take_turns();
        }
    }
}

/* With edges between all ranks, a neighbourhood call is like the plain one. */
static mv2_neighbors_t everybody(void *argument, mv2_rank_t rank)
{
    (void)argument;
    (void)rank;
    static const mv2_edge_t edges[RANKS] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    return (mv2_neighbors_t){{edges, RANKS, RANKS}, {edges, RANKS, RANKS}};
}

static void create_teams(uint32_t count, uint32_t calls)
{
    static const uint32_t members[RANKS] = {0, 1, 2, 3};
    for (rank_t *rank = ranks; rank < ranks + RANKS; rank++) {
        const mv2_team_params_t params = {.rank = rank->index, .size = RANKS, .job_ranks = members};
        rank->teams = calloc(count, sizeof(mv2_team_t *));
        rank->calls = calloc(calls, sizeof *rank->calls);
        for (uint32_t team = 0; team < count; team++) {
            assert_int_equal(mv2_team_create(rank->context, &params, &rank->teams[team]), MV2_OK);
            mv2_team_set_key(rank->teams[team], keys + team);
        }
        assert_int_equal(
            mv2_team_set_graph(rank->teams[0], &(mv2_graph_source_t){everybody, NULL, true}),
            MV2_OK);
    }
    keys += count;
}

static void destroy_teams(uint32_t count)
{
    for (rank_t *rank = ranks; rank < ranks + RANKS; rank++) {
        for (uint32_t team = 0; team < count; team++) {
            mv2_team_destroy(rank->teams[team]);
        }
        free((void *)rank->teams);
        free(rank->calls);
    }
}

/* The number of calls is a power of two, so that an odd factor permutes them. */
static uint32_t late_order(const load_t *load, uint32_t turn, uint32_t calls)
{
    const uint32_t run = load->calls_per_team ? load->calls_per_team : 1;
    return load->scrambled ? turn / run * 0x9e3779b1U % (calls / run) * run + turn % run : turn;
}

static uint64_t blocks_per_call(const load_t *load, uint32_t calls)
{
    const uint32_t teams = load->calls_per_team ? calls / load->calls_per_team : 1;

    blocks = 0;
    create_teams(teams + 1, calls);
    for (uint32_t number = 0; number < calls; number++) {
        for (size_t rank = 0; rank < LATE; rank++) {
            post(load, &ranks[rank], number);
        }
    }
    for (uint32_t turn = 0; turn < calls; turn++) {
        const uint32_t number = late_order(load, turn, calls);
        post(load, &ranks[LATE], number);
        while (load->one_by_one && !ranks[LATE].calls[number].ended) {
            take_turns();
        }
        if (load->overtaken && turn % 16 == 0) {
            overtake(teams);
        }
    }
    while (under_way > 0) {
        take_turns();
    }
    for (uint32_t number = 0; number < calls * RANKS; number++) {
        check_result(load->collective, number % RANKS, number / RANKS);
    }
    destroy_teams(teams + 1);
    return blocks / calls;
}

/* Work that grew with the calls would be 16 times as much. The margin is for a rank so far
 * ahead that its messages wait for their receives. */
static void assert_proportional(load_t load, uint32_t few, uint32_t many)
{
    const uint64_t with_few = blocks_per_call(&load, few);
    const uint64_t with_many = blocks_per_call(&load, many);

    print_message("%s: %llu blocks a call with %u pending, %llu with %u\n",
                  mv2_collectives[load.collective].name, (unsigned long long)with_few, few,
                  (unsigned long long)with_many, many);
    assert_true(with_many > 0 && with_many <= 2 * with_few);
}

enum { FEW = 256, MANY = 4096 };

static void every_collective(void **state)
{
    (void)state;
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        const uint32_t many = collective < MV2_UCC_COLLECTIVES ? MANY : MANY / 4;
        assert_proportional((load_t){collective, .flags = 0}, FEW, many);
    }
}

static void over_a_hundred_thousand(void **state)
{
    (void)state;
    assert_proportional((load_t){MV2_REDUCE, .flags = 0}, MANY, 32 * MANY);
}

static void a_late_rank_goes_one_by_one(void **state)
{
    (void)state;
    assert_proportional((load_t){MV2_ALLREDUCE, .one_by_one = true}, FEW, MANY);
    assert_proportional((load_t){MV2_BCAST, .one_by_one = true}, FEW, MANY);
}

static void blocking_calls_overtake(void **state)
{
    (void)state;
    assert_proportional((load_t){MV2_GATHER, .overtaken = true}, FEW, MANY);
    assert_proportional((load_t){MV2_BCAST, .overtaken = true}, FEW, MANY);
}

static void many_teams(void **state)
{
    (void)state;
    assert_proportional((load_t){MV2_ALLREDUCE, .calls_per_team = 1}, FEW, MANY);
    assert_proportional((load_t){MV2_REDUCE, .calls_per_team = 64}, FEW, MANY);
}

static void many_teams_in_any_order(void **state)
{
    (void)state;
    static const mv2_collective_t collectives[] = {MV2_ALLREDUCE, MV2_BCAST, MV2_GATHER};
    for (size_t index = 0; index < 2 * MV2_COUNT_OF(collectives); index++) {
        assert_proportional((load_t){collectives[index / 2], .calls_per_team = 1,
                                     .one_by_one = index % 2 == 1, .scrambled = true},
                            FEW, MANY);
    }
}

/* If they were queued, this would hang. */
static void tagged_calls_in_any_order(void **state)
{
    (void)state;
    assert_proportional((load_t){MV2_ALLREDUCE, MV2_TAGGED, .one_by_one = true, .scrambled = true},
                        FEW, MANY);
}

static void a_team_takes_its_queue_with_it(void **state)
{
    (void)state;
    const load_t load = {MV2_ALLREDUCE, .calls_per_team = FEW / 2};

    create_teams(2, FEW);
    for (uint32_t number = 0; number < FEW; number++) {
        post(&load, &ranks[0], number);
    }
    destroy_teams(2);
    assert_false(mv2_progress(ranks[0].context));
    assert_int_equal(under_way, FEW);
    under_way = 0;
    blocks_per_call(&load, FEW);
}

/* UCX keeps a few of its own blocks after these workers, which share a thread, have closed. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:ucs_malloc";
}

int main(void)
{
    const struct CMUnitTest in_node[] = {
        cmocka_unit_test(every_collective),
        cmocka_unit_test(over_a_hundred_thousand),
        cmocka_unit_test(a_late_rank_goes_one_by_one),
        cmocka_unit_test(blocking_calls_overtake),
        cmocka_unit_test(many_teams),
        cmocka_unit_test(many_teams_in_any_order),
        cmocka_unit_test(tagged_calls_in_any_order),
        cmocka_unit_test(a_team_takes_its_queue_with_it),
    };
    const struct CMUnitTest over_ucx[] = {
        cmocka_unit_test(every_collective),        cmocka_unit_test(a_late_rank_goes_one_by_one),
        cmocka_unit_test(blocking_calls_overtake), cmocka_unit_test(many_teams),
        cmocka_unit_test(many_teams_in_any_order), cmocka_unit_test(tagged_calls_in_any_order),
    };
    setenv("UCX_NET_DEVICES", "lo", true);
    const int failures = cmocka_run_group_tests(in_node, open_in_node, close_job);
    return failures + cmocka_run_group_tests(over_ucx, open_over_ucx, close_job);
}
