# shellcheck shell=bash
# For tests of programs that others have built for Open MPI. Source it.
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../mpi/jobs.sh"

report=$work/report.json
cd "$work"

need() {
    if ! command -v "$1" >/dev/null; then
        echo "skipped: $1 is not installed"
        exit 77
    fi
}

# app_passes LAYOUT [VARIABLE=VALUE...] PROGRAM...: with a report, and with the prefix's Open MPI in
# place of the one that the program was linked with.
app_passes() {
    job_passes "$1" UCC_TL_MV2_REPORT="$report" OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
        env LD_PRELOAD="$MV2_PREFIX/lib/libmpi.so.40" "${@:2}"
}

# without_mv2 COMMAND...: the command takes, last, variables for app_passes.
without_mv2() {
    rm -f "$report"
    "$@" OMPI_MCA_coll_mv2_enable=0
    [[ ! -e $report ]] || fail 'mv2 took part in the run that is meant to be without it'
}

# served COLLECTIVE...: by the report, mv2 served calls of each.
served() {
    [[ -f $report ]] || fail 'mv2 wrote no report'
    report_rows "$report" served collective >"$work/served"
    echo 'mv2 served:'
    cat "$work/served"
    for collective in "$@"; do
        grep -qE "^[1-9][0-9]* $collective$" "$work/served" || fail "mv2 served no $collective"
    done
}

# declined_only PATTERN: the reason for each call that went to Open MPI matches it.
declined_only() {
    report_rows "$report" declined reason >"$work/declined"
    echo 'mv2 declined:'
    cat "$work/declined"
    ! grep -vE "$1" "$work/declined" || fail 'mv2 should have served those'
}

declined_nothing() {
    declined_only '^$'
}
