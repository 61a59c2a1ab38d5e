/* `mv2_info check`, on a mock installation whose programs say what the environment tells them. */
#include <cmocka.h>
#include <stdio.h>
#include <sys/stat.h>

#include "runner.h"

static const char ompi_info[] =
    "#!/bin/sh\n"
    "echo ompi:version:full:5.0.11\n"
    "echo path:libdir:lib\n"
    "echo mca:coll:base:param:coll:value:$OMPI_MCA_coll\n"
    "echo mca:coll:tuned:param:coll_tuned_priority:value:${TUNED:-30}\n"
    "echo mca:coll:han:param:coll_han_priority:value:35\n"
    "echo mca:coll:self:param:coll_self_priority:value:175\n"
    "[ -z \"$WITHOUT_UCC\" ] || exit 0\n"
    "echo mca:coll:ucc:param:coll_ucc_enable:value:${ENABLE:-1}\n"
    "echo mca:coll:ucc:param:coll_ucc_priority:value:${PRIORITY:-100}\n";

static const char ucc_info[] =
    "#!/bin/sh\n"
    "echo \"# UCC version=${VERSION:-1.8}.0\"\n"
    "echo UCC_CL_BASIC_TLS=${FROM_FILE:-$UCC_TLS}\n"
    "[ -z \"$UNLOADABLE\" ] || exit 0\n"
    "echo UCC_TL_MV2_LOG_LEVEL=WARN\n"
    "for name in $INVALID; do echo \"UCX ERROR Invalid value for $name: 'x'\"; done\n"
    "[ -z \"$UCC_TL_MV2_SHM\" ] || exit 0\n"
    "echo UCC_TL_MV2_TUNING=$TUNING_FROM_FILE\n"
    "echo UCC_TL_MV2_TUNE=$TUNE_FROM_FILE\n";

static int install(void **state)
{
    if (enter_scratch_directory(state) != 0 || mkdir("bin", S_IRWXU) != 0 ||
        mkdir("lib", S_IRWXU) != 0 || mkdir("lib/ucc", S_IRWXU) != 0) {
        return 1;
    }
    write_executable("bin/mpirun", "#!/bin/sh\n: >started\n");
    write_executable("bin/ompi_info", ompi_info);
    write_executable("bin/ucc_info", ucc_info);
    write_executable("lib/libucc.so.1", "");
    write_executable("lib/ucc/libucc_tl_mv2.so", "");
    return 0;
}

static void assert_finds(const char *settings, int status, const char *expected)
{
    char environment[256];
    snprintf(environment, sizeof environment, "PATH=absent:bin %s", settings);
    run_info(environment, "check", status);
    assert_prints(expected);
}

static void a_good_installation_passes_without_a_job(void **state)
{
    (void)state;
    assert_finds("UCC_TL_MV2_TUNING=stampede", 0, "Yes: 'UCC_TLS=mv2 mpirun' will use mv2");
    assert_does_not_print("warning");
    assert_finds("OMPI_UCC_TLS=ucp,mv2 TUNED=200 OMPI_MCA_coll=^tuned", 0, "han, has 35");
    run_info("PATH=bin", "check --json", 0);
    assert_prints("\"remedy\": null}], \"ready\": true}\n");
    assert_int_equal(remove("started"), -1);
}

static void each_wrong_setting_comes_with_its_remedy(void **state)
{
    (void)state;
    assert_finds("ENABLE=0", 1, "-> export OMPI_MCA_coll_ucc_enable=1\n");
    assert_finds("PRIORITY=35", 1, "-> export OMPI_MCA_coll_ucc_priority=100\n");
    assert_finds("TUNED=150", 1, "-> export OMPI_MCA_coll_ucc_priority=151\n");
    assert_finds("OMPI_MCA_coll=^han,ucc", 1, "-> unset OMPI_MCA_coll");
    assert_finds("OMPI_UCC_TLS=ucp", 1, "-> export OMPI_UCC_TLS=mv2\n");
    assert_finds("UCC_CL_BASIC_TLS=^mv2", 1, "-> export UCC_CL_BASIC_TLS=mv2\n");
    assert_finds("FROM_FILE=mv22", 1, "UCC_CL_BASIC_TLS is 'mv22'");
    assert_finds("UCC_CLS=hier", 1, "-> export UCC_CLS=basic\n");
    assert_finds("UCC_TL_MV2_TUNE=0", 1, "switches mv2 off");
    assert_finds("UCC_TL_MV2_TUNING=absent.tune", 1, "problem  tuning    absent.tune");
}

static void an_invalid_value_is_a_problem_if_mv2_depends_on_it(void **state)
{
    (void)state;
    assert_finds("UCC_TL_MV2_SHM=x INVALID=SHM", 1,
                 "problem  settings  Invalid value for SHM: 'x'\n");
    assert_does_not_print("has no setting");
    assert_finds("INVALID='RADIX RADIX'", 0, "warning  settings  Invalid value for RADIX: 'x'\n");
    assert_does_not_print("name\nwarning");
}

static void rules_from_uccs_own_file_are_checked_too(void **state)
{
    (void)state;
    assert_finds("TUNING_FROM_FILE=absent.tune", 1, "problem  tuning    absent.tune");
    assert_finds("TUNE_FROM_FILE=bcast:@ring", 1, "bcast has no algorithm 'ring'");
    assert_finds("TUNE_FROM_FILE=0", 1, "switches mv2 off");
    assert_finds("TUNING_FROM_FILE=absent.tune UCC_TL_MV2_TUNING=default", 0, "the rules load");
}

static void what_is_merely_odd_gets_a_warning(void **state)
{
    (void)state;
    assert_finds("UCC_TL_MV2_TUNIGN=x", 0,
                 "warning  settings  mv2 has no setting UCC_TL_MV2_TUNIGN");
    assert_finds("UCC_TLS=ucp", 0, "a plain mpirun will not use mv2");
}

static void each_missing_part_is_named(void **state)
{
    (void)state;
    assert_finds("WITHOUT_UCC=1", 1, "this Open MPI lacks it");
    assert_finds("VERSION=1.3", 1, "is UCC 1.3\n");
    assert_finds("UNLOADABLE=1", 1, "UCC cannot load it");
    static const char *const parts[][2] = {
        {"lib/ucc/libucc_tl_mv2.so", "there is no ucc/libucc_tl_mv2.so beside lib/libucc.so.1"},
        {"bin/ucc_info", "no ucc_info tells the version"},
        {"lib/libucc.so.1", "does not find libucc.so.1"},
        {"bin/ompi_info", "it is not Open MPI's"},
        {"bin/mpirun", "there is none on PATH"},
    };
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
        assert_int_equal(remove(parts[index][0]), 0);
        assert_finds("", 1, parts[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_good_installation_passes_without_a_job),
        cmocka_unit_test(each_wrong_setting_comes_with_its_remedy),
        cmocka_unit_test(an_invalid_value_is_a_problem_if_mv2_depends_on_it),
        cmocka_unit_test(rules_from_uccs_own_file_are_checked_too),
        cmocka_unit_test(what_is_merely_odd_gets_a_warning),
        cmocka_unit_test(each_missing_part_is_named),
    };
    return cmocka_run_group_tests(tests, install, leave_scratch_directory);
}
