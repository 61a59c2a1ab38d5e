/* A descriptor reaches its receiver, and passes neither to nor from anyone else. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "transport/shm/arena.h"
#include "transport/shm/handover.h"

enum { SECRET = 42, STRANGER = 65534 };

static ino_t identity_of(int descriptor)
{
    struct stat status;
    assert_int_equal(fstat(descriptor, &status), 0);
    return status.st_ino;
}

static void only_the_secret_is_taken(void **state)
{
    (void)state;
    uint64_t name;
    const int listener = mv2_handover_listen(&name);
    const int decoy = mv2_arena_create();
    const int arena = mv2_arena_create();

    assert_int_equal(mv2_handover_receive(listener, SECRET), -1);
    assert_true(mv2_handover_send(name, decoy, SECRET + 1));
    assert_true(mv2_handover_send(name, arena, SECRET));
    const int received = mv2_handover_receive(listener, SECRET);
    assert_int_equal(identity_of(received), identity_of(arena));
    assert_int_equal(fcntl(received, F_GETFD), FD_CLOEXEC);

    close(listener);
    assert_false(mv2_handover_send(name, arena, SECRET));
}

static void another_user_neither_gives_nor_takes(void **state)
{
    (void)state;
    const uid_t user = geteuid();
    const int arena = mv2_arena_create();
    uint64_t name;

    if (user == STRANGER || seteuid(STRANGER) != 0) {
        skip();
    }
    const int listener = mv2_handover_listen(&name);
    assert_true(mv2_handover_send(name, arena, SECRET));
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(mv2_handover_receive(listener, SECRET), -1);
    assert_false(mv2_handover_send(name, arena, SECRET));
    assert_int_equal(errno, EACCES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_secret_is_taken),
        cmocka_unit_test(another_user_neither_gives_nor_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
