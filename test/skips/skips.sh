#!/bin/bash
# A skip reaches ctest as one, hides no failure, and fails ci/skips.py unless the list explains it.
# Usage: MV2_PREFIX=PREFIX skips.sh SKIPPING_SUITE SKIPPING_UNIT CMOCKA_PATTERN

# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/../mpi/jobs.sh"

cat >"$work/CTestTestfile.cmake" <<TESTS
add_test(suite.passes "$1" a*)
add_test(suite.skips "$1" [ab]*)
add_test(suite.fails "$1")
add_test(ucc.abi sh -c "echo 'skipped: libucc has no debug information' && exit 77")
set_tests_properties(suite.passes suite.skips suite.fails ucc.abi PROPERTIES SKIP_RETURN_CODE 77)
add_test(unit.skips "$2")
add_test(unit.fails "$2" argument)
set_tests_properties(unit.skips unit.fails PROPERTIES SKIP_REGULAR_EXPRESSION "$3")
TESTS

run_ctest() {
    "$MV2_PREFIX/bin/ctest" --test-dir "$work" --output-junit results.xml -R "$1" >"$log" 2>&1
}

# judges STATUS [LIST]
judges() {
    local status=0
    "$MV2_PREFIX/bin/python" "$here/../../ci/skips.py" "$work/results.xml" "${@:2}" >"$log" 2>&1 ||
        status=$?
    ((status == $1)) || fail "the status is $status, not $1"
}

! run_ctest . || fail "a skip hid the failures"
expect 1 'suite.passes .*Passed'
expect 2 '(suite|unit).skips .*\*Skipped'
expect 2 '(suite|unit).fails .*\*Failed'
judges 1
expect 1 '^ucc.abi: libucc has no debug information: NOT EXPLAINED'
expect 1 '^unit.skips: it does not say why: NOT EXPLAINED'
expect 1 '^6 tests, 3 skipped, 3 skips unexplained$'

run_ctest 'suite.(passes|skips)'
judges 0 <(echo 'suite.* | a unicorn | there are none')
expect 1 '^suite.skips: it needs a unicorn: there are none$'
judges 1 <(echo 'suite.* | a dragon | another cause')
judges 1 <(echo 'unit.* | a unicorn | another test')
judges 1 <(echo 'suite.* | a unicorn |')
expect 1 ':1: expected'

echo '<testsuite/>' >"$work/results.xml"
judges 1
expect 1 'has no tests'
