/* A UCC context: this process's transports, rules and caches, under one lock. */
#ifndef MV2_UCC_TL_CONTEXT_H
#define MV2_UCC_TL_CONTEXT_H

#include <pthread.h>

#include "transport/shm/arena.h"
#include "ucc_tl/board.h"
#include "ucc_tl/open_mpi.h"
#include "ucc_tl/roster.h"

typedef struct mv2_context_config {
    struct mv2_abi_tl_context_config super;
    char *tuning, *report;
    double report_wait, watchdog;
    int shm, cma, puts, reproducible, watchdog_abort, check;
    ucs_on_off_auto_value_t streaming;
} mv2_context_config_t;

enum { MV2_WORDS_KEPT = 8 };

/* See watchdog.h and fate.h. */
typedef struct mv2_watch {
    uint64_t limit; /* in nanoseconds; 0 for none */
    bool aborts;
    uint64_t settled_at; /* when a wait of this rank was last reported, by whomever */
    mv2_board_t *board;  /* in shared memory if there is any, or else the next field */
    mv2_board_t private_board;
    bool has_spoken;
    mv2_failure_notice_t own_word, incoming_word, words[MV2_WORDS_KEPT];
    uint32_t word_count;
} mv2_watch_t;

typedef struct mv2_context {
    struct mv2_abi_tl_context super;
    bool threaded;
    /* Open MPI answers an error by falling back on the failing rank alone, or by reporting
     * success, so under it an error ends the job. Some of its arguments differ in meaning too. */
    bool under_open_mpi;
    bool use_shm, use_cma, use_puts;
    bool checks; /* that the ranks make the same call, before each */
    ucs_on_off_auto_value_t streaming;
    bool serving; /* its creation is complete */
    struct mv2_task *spare_tasks, *abandoned_tasks;
    struct mv2_task *last_tasks[MV2_COLLECTIVE_COUNT]; /* finalized, but ready for a repeat */
    const mv2_kernels_t *kernels;
    pthread_mutex_t lock;
    mv2_engine_t engine;

    mv2_address_t address;
    ucc_oob_coll_t oob;      /* `n_oob_eps` is 0 if there is none */
    mv2_error_t setup_error; /* held back until all ranks can fail together */
    mv2_arena_t arena;
    char *private_window; /* for a rank that has no arena */
    mv2_tuning_t *tuning;
    mv2_said_t said;
    struct mv2_report *report;   /* NULL unless one is wanted */
    mv2_summary_t *summary;      /* the report's */
    struct mv2_service *service; /* NULL unless mv2 is UCC's service team */
    mv2_open_mpi_t open_mpi;
    mv2_members_t members;
    mv2_rosters_t rosters;
    mv2_plan_cache_t plans;
    mv2_watch_t watch;
} mv2_context_t;

ucc_status_t mv2_context_create(const struct mv2_abi_base_context_params *params,
                                const struct mv2_abi_tl_context_config *config,
                                struct mv2_abi_base_context **created);
ucc_status_t mv2_context_finish_creation(struct mv2_abi_base_context *base);
void mv2_context_destroy(struct mv2_abi_base_context *base);
ucc_status_t mv2_context_get_attr(const struct mv2_abi_base_context *base,
                                  struct mv2_abi_base_ctx_attr *attributes);

static inline void mv2_lock(mv2_context_t *context)
{
    if (__builtin_expect(context->threaded, 0)) {
        pthread_mutex_lock(&context->lock);
    }
}

static inline void mv2_unlock(mv2_context_t *context)
{
    if (__builtin_expect(context->threaded, 0)) {
        pthread_mutex_unlock(&context->lock);
    }
}

static inline bool mv2_logs(const mv2_context_t *context, int level)
{
    return context->super.super.lib->log_component.log_level >= level;
}

/* What UCC knows mv2's part of an address by. */
static inline unsigned long mv2_component_id(const mv2_context_t *context)
{
    return ((const struct mv2_abi_tl_lib *)context->super.super.lib)->iface->super.id;
}

/* As mv2_address_read(), for a rank of a context that has an out-of-band channel. */
static inline const void *mv2_address_of_rank(const mv2_context_t *context, uint32_t rank,
                                              mv2_address_t *address)
{
    return mv2_address_read(&context->super.super.ucc_context->addr_storage, rank,
                            mv2_component_id(context), address);
}

/* Reports an error of this rank alone, once. Returns `status`, unless it ends the job. */
ucc_status_t mv2_context_fail(mv2_context_t *context, ucc_status_t status, const char *action,
                              const char *cause) __attribute__((cold));

/* The same, if memory runs out before there is a context. `prefix` is that of UCC's library. */
ucc_status_t mv2_fail_to_start(const char *prefix) __attribute__((cold));

#endif
