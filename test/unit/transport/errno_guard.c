/* While a worker is open, the calls that UCX hooks leave errno as libc would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <ucm/api/ucm.h>
#include <unistd.h>

#include "transport/ucx/worker.h"

enum {
    BYTES = 1 << 16,
    MAPPED_BY_MALLOC = 64 << 20,
    EVENTS = UCM_EVENT_VM_MAPPED | UCM_EVENT_VM_UNMAPPED,
    CACHE_PRIORITY = 1000,
    THREADS = 4,
    ROUNDS = 40,
};

/* Runs `call` with errno at `mark`, and notes in `culprit` if that has changed. */
#define WATCH(call)                                \
    do {                                           \
        errno = mark;                              \
        call;                                      \
        culprit = errno != mark ? #call : culprit; \
    } while (0)

static mv2_error_t failure;
static atomic_uint events_seen;

static void open_net(mv2_net_t *net)
{
    mv2_error_t error = {0};
    *net = (mv2_net_t){0};
    if (!mv2_net_open(net, (mv2_net_needs_t){0}, &failure, &error)) {
        fail_msg("%s", error.text);
    }
}

static void *map(void *address, int flags)
{
    return mmap(address, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

/* Returns a call that changed errno, or "". */
static const char *make_hooked_calls(int mark)
{
    const char *culprit = "";
    void *volatile memory = NULL;

    WATCH(memory = map(NULL, 0));
    WATCH(madvise(memory, BYTES, MADV_DONTNEED));
    WATCH(memory = map(memory, MAP_FIXED));
    WATCH(ucm_vm_munmap(memory, BYTES)); /* as Open MPI's own hooks report it */
    WATCH(memory = mremap(memory, BYTES, BYTES / 2, 0));
    WATCH(munmap(memory, BYTES / 2));

    const int segment = shmget(IPC_PRIVATE, BYTES, 0600);
    WATCH(memory = shmat(segment, NULL, 0));
    shmctl(segment, IPC_RMID, NULL);
    WATCH(shmdt(memory));

    memory = malloc(MAPPED_BY_MALLOC);
    WATCH(free(memory));
    return culprit;
}

static void spoil_errno(ucm_event_type_t type, ucm_event_t *event, void *argument)
{
    (void)type, (void)event, (void)argument;
    events_seen++;
    errno = EAGAIN;
}

static int add_careless_handler(void **state)
{
    (void)state;
    return ucm_set_event_handler(EVENTS, CACHE_PRIORITY, spoil_errno, NULL) != UCS_OK;
}

static int remove_careless_handler(void **state)
{
    (void)state;
    ucm_unset_event_handler(EVENTS, spoil_errno, NULL);
    return 0;
}

/* It comes first, since UCX's cache clears errno only once in a process. */
static void the_registration_cache_leaves_errno_alone(void **state)
{
    mv2_net_t net;
    ucp_mem_h handle;
    (void)state;

    open_net(&net);
    assert_string_equal(make_hooked_calls(EEXIST), "");

    const ucp_mem_map_params_t params = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                       UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                         .address = map(NULL, 0),
                                         .length = BYTES};
    assert_int_equal(ucp_mem_map(net.context, &params, &handle), UCS_OK);
    assert_int_equal(ucp_mem_unmap(net.context, handle), UCS_OK);
    errno = EEXIST;
    assert_int_equal(munmap(params.address, BYTES), 0);
    assert_int_equal(errno, EEXIST);
    assert_string_equal(make_hooked_calls(0), "");
    mv2_net_close(&net);
}

static void *call_repeatedly(void *mark)
{
    const char *culprit = "";
    for (int round = 0; round < ROUNDS && *culprit == '\0'; round++) {
        culprit = make_hooked_calls(*(const int *)mark);
    }
    return (void *)culprit;
}

static void each_thread_keeps_its_own_errno(void **state)
{
    int marks[THREADS] = {0, EEXIST, ENOENT, EINTR};
    pthread_t threads[THREADS];
    void *culprits[THREADS];
    mv2_net_t net;
    (void)state;

    open_net(&net);
    events_seen = 0;
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, call_repeatedly, &marks[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], &culprits[i]);
    }
    mv2_net_close(&net);
    for (size_t i = 0; i < THREADS; i++) {
        assert_string_equal(culprits[i], "");
    }
    assert_true(events_seen >= THREADS * ROUNDS);
}

static void moving_the_break_keeps_errno_and_a_failure_sets_it(void **state)
{
    const char *culprit = "";
    const int mark = EEXIST;
    mv2_net_t net;
    (void)state;

    open_net(&net);
    char *end = sbrk(0);
    WATCH(assert_ptr_equal(sbrk(BYTES), end));
    WATCH(assert_ptr_equal(sbrk(-BYTES), end + BYTES));
    WATCH(assert_int_equal(brk(end + BYTES), 0));
    WATCH(assert_int_equal(brk(end), 0));
    assert_string_equal(culprit, "");

    char *memory = map(NULL, 0);
    assert_int_equal(munmap(memory + 1, 1), -1);
    assert_int_equal(errno, EINVAL);
    munmap(memory, BYTES);
    mv2_net_close(&net);
}

/* A handler that outlived its worker would be called after the plug-in has been unloaded. */
static void the_guard_goes_with_the_last_worker(void **state)
{
    mv2_net_t first, second;
    (void)state;

    open_net(&first);
    open_net(&second);
    mv2_net_close(&first);
    assert_string_equal(make_hooked_calls(EEXIST), "");
    mv2_net_close(&second);
    assert_string_not_equal(make_hooked_calls(EEXIST), "");
}

#define BESIDE_A_CARELESS_HANDLER(test) \
    cmocka_unit_test_setup_teardown(test, add_careless_handler, remove_careless_handler)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_registration_cache_leaves_errno_alone),
        BESIDE_A_CARELESS_HANDLER(each_thread_keeps_its_own_errno),
        BESIDE_A_CARELESS_HANDLER(moving_the_break_keeps_errno_and_a_failure_sets_it),
        BESIDE_A_CARELESS_HANDLER(the_guard_goes_with_the_last_worker),
    };
    setenv("UCX_NET_DEVICES", "lo", 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
