/* The cache's size, and the copies that stand in for memcpy(). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/bytes.h"
#include "base/numbers.h"
#include "transport/machine/copy_costs.h"
#include "transport/shm/streaming.h"

static void describe(const char *folder, int cache, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/index%d", folder, cache);
    mkdir(path, 0700);
    snprintf(path, sizeof path, "%s/index%d/%s", folder, cache, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void ranks_share_the_last_cache_up_to_its_processors(void **state)
{
    (void)state;
    char folder[] = "caches-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(mv2_cache_share(folder, 2), 0);
    describe(folder, 2, "size", "512K\n");
    describe(folder, 2, "shared_cpu_map", "00000001,00000001\n");
    describe(folder, 3, "size", "32768K\n");
    describe(folder, 3, "shared_cpu_map", "000000ff,000000ff\n");
    assert_int_equal(mv2_cache_share(folder, 2), 16 * MV2_MIB);
    assert_int_equal(mv2_cache_share(folder, 128), 2 * MV2_MIB);
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH), 0);
}

static void assert_exact_at_any_alignment(void (*copy)(char *, const char *, uint64_t))
{
    enum { LINE = 64, ROOM = 5 * LINE };
    char source[ROOM];
    for (size_t at = 0; at < ROOM; at++) {
        source[at] = (char)(at % 127 + 1);
    }
    for (size_t offset = 0; offset < LINE; offset++) {
        for (size_t length = 0; length < ROOM - LINE; length++) {
            _Alignas(LINE) char target[ROOM] = {0};
            char expected[ROOM] = {0};
            copy(target + offset, source + 3, length);
            memcpy(expected + offset, source + 3, length);
            assert_memory_equal(target, expected, ROOM);
        }
    }
}

static void streaming_copies_exactly_at_any_alignment(void **state)
{
    (void)state;
    assert_exact_at_any_alignment(mv2_stream);
    assert_exact_at_any_alignment(mv2_fetch);
}

static void a_copy_in_pieces_is_exact(void **state)
{
    (void)state;
    enum { PAGE = 4096, ROOM = 3 * PAGE, FURTHER = 16 };
    static const size_t lengths[] = {0, 1, 2047, 2048, 2049, 4096, 8191};
    _Alignas(PAGE) static char source[ROOM];
    _Alignas(PAGE) static char target[ROOM];
    for (size_t at = 0; at < ROOM; at++) {
        source[at] = (char)(at % 127 + 1);
    }
    for (size_t index = 0; index < MV2_COUNT_OF(lengths); index++) {
        mv2_copy_long(target + FURTHER, source, lengths[index]);
        assert_memory_equal(target + FURTHER, source, lengths[index]);
        assert_int_equal(target[FURTHER + lengths[index]], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_share_the_last_cache_up_to_its_processors),
        cmocka_unit_test(streaming_copies_exactly_at_any_alignment),
        cmocka_unit_test(a_copy_in_pieces_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
