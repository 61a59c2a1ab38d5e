#!/bin/bash
# What a user is told, and how often. Usage: messages.sh CASE RANDOM_PROGRAM SCENARIOS_PROGRAM
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

random=("$2" 1 5 4096)
scenarios=$3

# Guards the other tests: were they to pass without mv2, they would prove nothing.
absent() {
    job_fails 2 UCC_TLS=ucp "${random[@]}"
    expect + 'FAILED .*: served by Open MPI'
    job_fails 2 MV2_WAY=bridge UCC_TLS=ucp "${random[@]}"
    expect + 'FAILED .*: served by (TL_UCP|Open MPI)'
}

bad_tuning() {
    printf '# A typing error\nbcast * * * knomail\n' >"$work/site.tune"
    job_fails 3 UCC_TL_MV2_TUNING="$work/site.tune" "${random[@]}"
    expect 1 'mv2: '
    expect 1 "^mv2: .*site.tune:2: .*knomail.*binomial"
}

missing_tuning() {
    job_fails 3 UCC_TL_MV2_TUNING="$work/none.tune" "${random[@]}"
    expect 1 'mv2: '
    expect 1 "^mv2: .*none.tune"
}

different_tuning() {
    echo 'allreduce * * * recursive_doubling' >"$work/site.tune"
    job_fails 2 "${random[@]}" : -n 1 env UCC_TL_MV2_TUNING="$work/site.tune" "${random[@]}"
    expect 1 'mv2: '
    expect 1 '^mv2: .*UCC_TL_MV2_TUNING'
}

# The two scenarios make thousands of allreduces, from 4 bytes up.
choices_logged_once() {
    printf 'allreduce * * %s recursive_doubling\n' ..100 '*' >"$work/site.tune"
    job_passes 3 UCC_TL_MV2_TUNING="$work/site.tune" UCC_TL_MV2_LOG_LEVEL=info \
        "$scenarios" thousands_in_flight every_reduction
    expect 2 '^mv2: allreduce'
    expect 1 '^mv2: allreduce of 4 bytes on 3 ranks: recursive_doubling \(.*site.tune:1\)$'
    expect 1 '^mv2: allreduce of 104 bytes on 3 ranks: recursive_doubling \(.*site.tune:2\)$'
}

decline_logged() {
    job_passes 3 UCC_TL_MV2_LOG_LEVEL=info "$scenarios" locations
    expect 1 '^mv2: declined allreduce: .'
}

ucc_info() {
    "$MV2_PREFIX/bin/ucc_info" -A 2>&1 | sed -n '/^tl\/mv2/,/^[ct]l\//p' >"$log"
    expect + 'recursive_doubling'
    expect + 'scatter_ring_allgather'
    "$MV2_PREFIX/bin/ucc_info" -caf >"$log" 2>&1
    for setting in TUNE TUNING LOG_LEVEL SHM CMA; do
        expect 1 "^UCC_TL_MV2_$setting="
    done
}

"$1"
