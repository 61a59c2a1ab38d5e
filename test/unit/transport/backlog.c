/* A link with so many receives, or early messages, that it indexes them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/mman.h>

#include "transport/shm/link.h"

/* Each tag has two messages. Some come in pieces, and some wait for their receive. */
enum {
    TAGS = 150,
    MESSAGES = 2 * TAGS,
    PIECES = MV2_SLOT_BYTES + 1,
    LONGEST = MV2_EAGER_BYTES + 1
};

typedef struct message {
    mv2_transfer_t send, receive;
    uint32_t sending, receiving;
    char source[LONGEST], target[LONGEST];
} message_t;

static message_t messages[MESSAGES];
static char *arena;
static mv2_shm_t *ranks[2];
static mv2_link_t *out, *in;
static mv2_error_t failure;

static int open_link(void **state)
{
    (void)state;
    arena = mmap(NULL, 2 * mv2_shm_region_bytes(2, 0), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t rank = 0; rank < 2; rank++) {
        ranks[rank] = mv2_shm_create(arena, 2, rank, 0, &failure);
    }
    out = mv2_shm_connect(ranks[0], 1, 0, MV2_STREAM_NEVER);
    in = mv2_shm_connect(ranks[1], 0, 0, MV2_STREAM_NEVER);
    for (uint32_t index = 0; index < MESSAGES; index++) {
        message_t *message = &messages[index];
        const uint64_t length = index % 50 == 1 ? LONGEST : index % 25 == 2 ? PIECES : 8;
        message->send =
            (mv2_transfer_t){index / 2, message->source, length, .pending = &message->sending};
        message->receive =
            (mv2_transfer_t){index / 2, message->target, length, .pending = &message->receiving};
        message->sending = message->receiving = 1;
        memset(message->source, (int)(index % 255 + 1), length);
        memset(message->target, 0, length);
    }
    return 0;
}

static int close_link(void **state)
{
    (void)state;
    mv2_shm_destroy(ranks[0]);
    mv2_shm_destroy(ranks[1]);
    return munmap(arena, 2 * mv2_shm_region_bytes(2, 0)) != 0 || mv2_failed(&failure);
}

static void settle(void)
{
    while (mv2_shm_progress(ranks[0]) || mv2_shm_progress(ranks[1])) {
    }
}

static void send_tag(size_t tag)
{
    mv2_link_send(out, &messages[2 * tag].send);
    mv2_link_send(out, &messages[2 * tag + 1].send);
    settle();
}

static void receive_tag(size_t tag)
{
    mv2_link_receive(in, &messages[2 * tag].receive);
    mv2_link_receive(in, &messages[2 * tag + 1].receive);
    settle();
}

static void assert_delivered(size_t tag)
{
    for (const message_t *message = &messages[2 * tag]; message < messages + 2 * tag + 2;
         message++) {
        assert_int_equal(message->sending + message->receiving, 0);
        assert_memory_equal(message->target, message->source, message->send.length);
    }
}

static void assert_fast_path_is_open(void)
{
    assert_true(mv2_link_try_send(out, TAGS, "", 1));
    assert_non_null(mv2_link_peek(in, TAGS, 1, 0));
}

static void receives_are_met_backwards(void **state)
{
    (void)state;
    for (size_t tag = 0; tag < TAGS; tag++) {
        receive_tag(tag);
    }
    for (size_t tag = TAGS; tag-- > 1;) {
        send_tag(tag);
        assert_delivered(tag);
        assert_non_null(in->old_expected);
    }
    mv2_link_abandon(in, &messages[0].receive);
    mv2_link_abandon(in, &messages[1].receive);
    assert_fast_path_is_open();
}

static void pile_up_early_messages(void)
{
    for (size_t tag = 0; tag < TAGS - 2; tag++) {
        send_tag(tag);
    }
    receive_tag(TAGS - 1);
    send_tag(TAGS - 1);
    receive_tag(TAGS - 2);
    send_tag(TAGS - 2);
    assert_non_null(in->old_early);
}

static void early_messages_are_taken_backwards(void **state)
{
    (void)state;
    pile_up_early_messages();
    for (size_t tag = TAGS - 2; tag-- > 0;) {
        receive_tag(tag);
        assert_delivered(tag);
    }
    assert_fast_path_is_open();
}

static void indexed_messages_are_probed_and_forgotten(void **state)
{
    (void)state;
    uint64_t tag = 0;
    pile_up_early_messages();
    assert_true(mv2_link_probe(in, 64, ~UINT64_C(3), &tag));
    assert_int_equal(tag / 4, 16);

    mv2_shm_forget(ranks[1], 64, 4);
    assert_false(mv2_link_probe(in, 64, ~UINT64_C(3), &tag));
    receive_tag(68);
    assert_delivered(68);

    mv2_shm_forget(ranks[1], 0, TAGS);
    assert_fast_path_is_open();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(receives_are_met_backwards, open_link, close_link),
        cmocka_unit_test_setup_teardown(early_messages_are_taken_backwards, open_link, close_link),
        cmocka_unit_test_setup_teardown(indexed_messages_are_probed_and_forgotten, open_link,
                                        close_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
