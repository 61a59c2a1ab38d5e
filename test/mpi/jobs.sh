# shellcheck shell=bash
# For tests that read what a job prints. Source it.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
log=$work/log
touch "$log"
# For launch.sh. Open MPI's shared memory does not reach another job.
# shellcheck disable=SC2034
spawning=("OMPI_MCA_btl=self,tcp" PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

fail() {
    cat "$log"
    echo "FAILED: $*"
    exit 1
}

# Both take the arguments of launch.sh, and leave all output in $log.
job_passes() {
    local status=0
    "$here/launch.sh" "$@" >"$log" 2>&1 || status=$?
    if ((status == 77)); then # ci/nodes.sh cannot run here.
        cat "$log"
        exit "$status"
    fi
    ((status == 0)) || fail "the job ended with status $status: $*"
    expect 0 ' (ERROR|WARN|Error:) '
}

job_fails() {
    ! "$here/launch.sh" "$@" >"$log" 2>&1 || fail "the job passed: $*"
    expect 0 'time limit|Signal: |Sanitizer'
}

# expect COUNT PATTERN: that many lines of the log match. A COUNT of + is one or more.
expect() {
    local found
    found=$(grep -cE -- "$2" "$log") || true
    [[ $found == "$1" || ($1 == + && $found != 0) ]] || fail "$found lines match '$2', not $1"
}

# report_rows FILE served|declined FIELD...: the sum of the calls, for each value of those fields.
report_rows() {
    "$MV2_PREFIX/bin/python" -c '
import collections, json, sys
calls = collections.Counter()
for row in json.load(sys.stdin)[sys.argv[1]]:
    calls[": ".join(row[field] for field in sys.argv[2:])] += row["calls"]
for key in sorted(calls):
    print(calls[key], key)
' "${@:2}" <"$1"
}
