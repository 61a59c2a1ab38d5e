/* NUMA domains, on a made-up machine: two sockets of two nodes of two cores. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "transport/machine/numa.h"

enum { CORES = 8 };

static char folder[32];

static const char *path_of(unsigned core, const char *name)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/cpu%u/%s", folder, core, name);
    return path;
}

/* Their numbers have two digits, of which the first is the same. */
static const char *node_of(unsigned core)
{
    static const char *const names[] = {"node10", "node11", "node12", "node13"};
    return path_of(core, names[core / 2]);
}

static int set_up(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/mv2-numa-XXXXXX");
    assert_non_null(mkdtemp(folder));
    for (unsigned core = 0; core < CORES; core++) {
        assert_int_equal(mkdir(path_of(core, ""), S_IRWXU), 0);
        assert_int_equal(mkdir(path_of(core, "topology"), S_IRWXU), 0);
        assert_int_equal(mkdir(node_of(core), S_IRWXU), 0);
        FILE *file = fopen(path_of(core, "topology/physical_package_id"), "we");
        assert_non_null(file);
        fprintf(file, "%u\n", core / 4);
        fclose(file);
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Of a process bound to these two cores. */
static uint32_t domain_of(unsigned first, unsigned second)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(first, &cores);
    CPU_SET(second, &cores);
    return mv2_numa_domain(folder, &cores);
}

static void cores_of_one_node_share_a_domain(void **state)
{
    (void)state;
    for (unsigned a = 0; a < CORES; a++) {
        for (unsigned b = 0; b < CORES; b++) {
            assert_int_equal(domain_of(a, a) == domain_of(b, b), a / 2 == b / 2);
            assert_int_equal(domain_of(a, b) == domain_of(a, a), a / 2 == b / 2);
        }
    }
}

static void a_wide_binding_goes_by_its_socket(void **state)
{
    (void)state;
    assert_int_equal(domain_of(0, 2), domain_of(1, 3));
    assert_int_not_equal(domain_of(0, 2), domain_of(4, 6));
    assert_int_not_equal(domain_of(0, 2), domain_of(0, 4));
    assert_int_equal(domain_of(0, 4), domain_of(3, 7));
}

static void without_nodes_there_are_sockets(void **state)
{
    (void)state;
    for (unsigned core = 0; core < CORES; core++) {
        assert_int_equal(remove(node_of(core)), 0);
    }
    assert_int_equal(domain_of(0, 0), domain_of(3, 3));
    assert_int_not_equal(domain_of(0, 0), domain_of(4, 4));
}

static void unknown_cores_count_as_unbound(void **state)
{
    (void)state;
    assert_int_equal(domain_of(CORES, CORES), domain_of(0, 4));
    assert_int_equal(domain_of(0, CPU_SETSIZE - 1), domain_of(0, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(cores_of_one_node_share_a_domain, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_wide_binding_goes_by_its_socket, set_up, tear_down),
        cmocka_unit_test_setup_teardown(without_nodes_there_are_sockets, set_up, tear_down),
        cmocka_unit_test_setup_teardown(unknown_cores_count_as_unbound, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
