#!/bin/bash
# Each fault of docs/troubleshooting.md shows as it says there.
# Usage: mishaps.sh CASE MISHAPS_PROGRAM
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

program=$2
impatient=(UCC_TL_MV2_WATCHDOG=1s UCC_TL_MV2_WATCHDOG_ABORT=y)

expect_report_on_gather() {
    expect 1 '^mv2: watchdog: rank 0 .* in call 2 of team 0, which has 2 ranks$'
    expect 1 '^mv2:   the call: gather of 16 bytes with root 0, by '
    expect 1 '^mv2: gather failed: .*UCC_TL_MV2_WATCHDOG_ABORT'
}

absent_rank_is_named() {
    job_fails 2 "${impatient[@]}" "$program" absent_rank
    expect_report_on_gather
    expect 1 '^mv2:   not arrived(, and waiting outside mv2)?: rank 1 \(pid [0-9]+ on .+\)$'
}

absent_rank_across_nodes() {
    job_fails 1+1 "${impatient[@]}" "$program" absent_rank
    expect_report_on_gather
    expect 1 '^mv2:   awaited over UCX: rank 1 \(pid [0-9]+ on node2\)$'
}

check_ends_the_job() {
    job_fails 2 UCC_TL_MV2_CHECK=y "$program" two_roots
    expect 1 '^mv2: '
    expect 1 '^mv2: check: call 1 of team 0: rank 1 .* differs in root: '
}

check_returns_errors() {
    job_passes 2 UCC_TL_MV2_CHECK=y "$program" two_roots_with_errors_returned
    expect + '^mv2: check: call 1 of team 0: rank 1 .* differs in root: '
    expect 2 '^world: mv2$'
}

# Open MPI's own message is not checked, as mpirun may end before it has printed that.
truncation_ends_the_job() {
    job_fails 2 "$program" truncation
    expect 1 '^mv2: bcast failed: '
}

# While rank 0 waits for it, the second make-believe node takes its link down. No socket closes, so
# only the keepalive can tell, once the first node's kernel has given up on it.
node_cut_off() {
    # shellcheck disable=SC2016 # The node's shell expands these.
    local cut='[[ $HOSTNAME != node1 ]] || echo 3 >/proc/sys/net/ipv4/tcp_retries2
        "$0" absent_rank | {
            read -r && [[ $HOSTNAME == node2 ]] && sleep 2 && ip link set eth0 down
            cat
        }'
    # mpirun cannot reach that node to end the job.
    MV2_TIMEOUT=15 "$here/launch.sh" 1+1 UCX_KEEPALIVE_INTERVAL=1s \
        bash -o pipefail -c "$cut" "$program" >"$log" 2>&1 || (($? != 77)) || exit 77
    expect 1 '^mv2: gather failed: rank 1 \(pid [0-9]+ on node2\) is gone: '
}

"$1"
