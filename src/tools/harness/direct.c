#include "tools/harness/direct.h"

#include <sched.h>

#include "base/numbers.h"
#include "core/mv2.h"
#include "tools/harness/launcher.h"
#include "tools/harness/memory.h"

struct mv2_direct {
    mv2_context_t *context;
    mv2_team_t *team;
    void (*on_wait)(void);
    mv2_dimension_t ring;
    mv2_edge_t edges[2 * MV2_RING_NEIGHBORS];
};

struct mv2_direct_call {
    const mv2_direct_t *direct;
    mv2_arguments_t arguments;
    mv2_call_key_t key;
    mv2_typed_block_t *blocks; /* of both sides of a w form */
    mv2_task_t *task;          /* if persistent */
};

static void check(mv2_status_t status, const char *action)
{
    if (status != MV2_OK) {
        mv2_launcher_abort(action, "see mv2's own message");
    }
}

static bool allgather(void *unused, const void *own, void *all, size_t bytes)
{
    (void)unused;
    mv2_launcher_allgather(own, all, bytes);
    return true;
}

static void carry_on(mv2_status_t status)
{
    (void)status;
}

static void progress_and_yield(void)
{
    mv2_launcher_progress();
    sched_yield();
}

static mv2_context_t *open_context(const mv2_direct_t *direct, mv2_rank_t rank,
                                   const mv2_rules_t *rules)
{
    static const bool threaded = false;
    mv2_error_t fault = {0};
    mv2_settings_t given;

    mv2_settings_read(&given, "", &fault);
    mv2_needed(given.report);
    mv2_settings_t settings = given;
    settings.tuning = (char *)rules->tuning;
    settings.tune = (char *)rules->tune;
    const mv2_front_end_t front_end = {.rank = rank,
                                       .size = direct->ring.length,
                                       .allgather = allgather,
                                       .expected_peers = direct->ring.length,
                                       .threaded = &threaded,
                                       .obstacle = mv2_failed(&fault) ? fault.text : NULL,
                                       .on_error = carry_on,
                                       .on_wait = direct->on_wait};
    mv2_context_t *context = mv2_needed(mv2_context_open(&settings, &front_end));
    mv2_settings_release(&given);
    return context;
}

typedef struct address_table {
    char *rows;
    uint64_t row_bytes;
} address_table_t;

static const void *address_of(const void *argument, uint32_t rank)
{
    const address_table_t *table = argument;
    return table->rows + rank * table->row_bytes;
}

static address_table_t exchange_addresses(const mv2_context_t *context, mv2_rank_t ranks)
{
    const uint64_t own_bytes = mv2_context_address(context, NULL);
    uint64_t *lengths = MV2_NEW(uint64_t, ranks);
    address_table_t table = {0};

    mv2_launcher_allgather(&own_bytes, lengths, sizeof own_bytes);
    for (mv2_rank_t rank = 0; rank < ranks; rank++) {
        table.row_bytes = mv2_max(table.row_bytes, lengths[rank]);
    }
    char *own = MV2_NEW(char, table.row_bytes);
    table.rows = MV2_NEW(char, ranks *table.row_bytes);
    mv2_context_address(context, own);
    mv2_launcher_allgather(own, table.rows, table.row_bytes);
    free(own);
    free(lengths);
    return table;
}

static mv2_neighbors_t ring_neighbors(void *argument, mv2_rank_t rank)
{
    mv2_direct_t *direct = argument;
    return mv2_grid_neighbors(&direct->ring, 1, rank, direct->edges);
}

static void open_team(mv2_direct_t *direct, mv2_rank_t rank, mv2_addresses_t addresses)
{
    const mv2_team_params_t params = {rank, direct->ring.length, .addresses = addresses};
    const mv2_graph_source_t ring = {ring_neighbors, direct, .knows_all = true};

    check(mv2_team_create(direct->context, &params, &direct->team), "creating a team");
    mv2_team_set_key(direct->team, 1); /* Its context has no other. */
    check(mv2_team_set_graph(direct->team, &ring), "creating a ring");
}

mv2_direct_t *mv2_direct_open(mv2_rank_t rank, mv2_rank_t ranks, bool yields,
                              const mv2_rules_t *rules, mv2_error_t *error)
{
    mv2_direct_t *direct = MV2_NEW(mv2_direct_t, 1);
    direct->on_wait = yields ? progress_and_yield : mv2_launcher_progress;
    direct->ring = (mv2_dimension_t){ranks, .periodic = true};
    direct->context = open_context(direct, rank, rules);

    const address_table_t table = exchange_addresses(direct->context, ranks);
    const mv2_addresses_t addresses = {address_of, &table};
    if (mv2_context_connect(direct->context, addresses) == MV2_OK) {
        open_team(direct, rank, addresses);
    } else {
        mv2_fail(error, "mv2 cannot make a context for the collectives that UCC lacks");
        mv2_context_close(direct->context);
        free(direct);
        direct = NULL;
    }
    free(table.rows);
    return direct;
}

void mv2_direct_close(mv2_direct_t *direct)
{
    mv2_team_destroy(direct->team);
    mv2_context_close(direct->context);
    free(direct);
}

static mv2_typed_block_t *typed_blocks_of(const mv2_workload_t *workload)
{
    const uint64_t length = workload->exercise.block;
    mv2_typed_block_t *blocks = MV2_NEW(mv2_typed_block_t, workload->blocks);
    for (uint32_t index = 0; index < workload->blocks; index++) {
        blocks[index] = (mv2_typed_block_t){.origin = (int64_t)(index * length), .length = length};
    }
    return blocks;
}

static mv2_side_t side_of(const mv2_direct_call_t *call, const mv2_workload_t *workload,
                          mv2_buffer_t buffer)
{
    const mv2_exercise_t *exercise = &workload->exercise;
    const bool has_one_block = buffer == MV2_SRC && exercise->collective == MV2_NEIGHBOR_ALLGATHERV;
    mv2_side_t side = {.buffer = workload->buffers[buffer == MV2_DST],
                       .element = exercise->type->bytes,
                       .count = exercise->block / exercise->type->bytes,
                       .blocks = call->blocks};
    if (workload->counts != NULL && call->blocks == NULL && !has_one_block) {
        side.counts = workload->counts;
        side.displacements = workload->counts + workload->blocks;
    }
    return side;
}

static void describe(mv2_direct_call_t *call, const mv2_workload_t *workload)
{
    const mv2_exercise_t *exercise = &workload->exercise;
    const mv2_collective_t collective = exercise->collective;

    if (collective == MV2_ALLTOALLW || collective == MV2_NEIGHBOR_ALLTOALLW) {
        call->blocks = typed_blocks_of(workload);
    }
    call->arguments = (mv2_arguments_t){
        .collective = collective,
        .flags = MV2_WIDE_COUNTS | MV2_WIDE_DISPLACEMENTS |
                 (exercise->in_place ? MV2_IN_PLACE : 0U) |
                 (exercise->persistent ? MV2_PERSISTENT : 0U),
        .src = side_of(call, workload, MV2_SRC),
        .dst = side_of(call, workload, MV2_DST),
        .type = exercise->type->core,
        .operation = exercise->operation->core,
    };
    call->key =
        (mv2_call_key_t){{(uint64_t)collective << 32 | call->arguments.flags, exercise->block,
                          exercise->type->core, exercise->operation->core}};
}

mv2_direct_call_t *mv2_direct_call_create(const mv2_direct_t *direct,
                                          const mv2_workload_t *workload)
{
    mv2_direct_call_t *call = MV2_NEW(mv2_direct_call_t, 1);
    mv2_task_t *task;

    call->direct = direct;
    describe(call, workload);
    const mv2_status_t status = mv2_task_create(direct->team, &call->arguments, &task);
    if (status == MV2_DECLINED) {
        mv2_direct_call_free(call);
        return NULL;
    }
    check(status, mv2_collectives[call->arguments.collective].name);
    if (workload->exercise.persistent) {
        call->task = task;
    } else {
        mv2_task_free(task);
    }
    return call;
}

static mv2_status_t start_and_wait(const mv2_direct_call_t *call)
{
    mv2_status_t status = mv2_task_start(call->task, MV2_WAITS_A_LITTLE);
    while (status == MV2_IN_PROGRESS && (status = mv2_task_test(call->task)) == MV2_IN_PROGRESS) {
        call->direct->on_wait();
    }
    return status;
}

/* A program's calls are remembered only if their blocks are equal. */
static mv2_status_t run_blocking(const mv2_direct_call_t *call)
{
    const mv2_arguments_t *arguments = &call->arguments;
    mv2_team_t *team = call->direct->team;
    if (mv2_collectives[arguments->collective].varying) {
        return mv2_run_call(team, arguments, NULL);
    }
    const mv2_status_t status =
        mv2_repeat_call(team, call->key, arguments->src.buffer, arguments->dst.buffer);
    return status == MV2_UNKNOWN ? mv2_run_call(team, arguments, &call->key) : status;
}

void mv2_direct_call_run(const mv2_direct_call_t *call)
{
    check(call->task != NULL ? start_and_wait(call) : run_blocking(call),
          mv2_collectives[call->arguments.collective].name);
}

void mv2_direct_call_free(mv2_direct_call_t *call)
{
    if (call->task != NULL) {
        mv2_task_free(call->task);
    }
    free(call->blocks);
    free(call);
}

void mv2_direct_progress(const mv2_direct_t *direct)
{
    mv2_serve_peers(direct->context);
}
