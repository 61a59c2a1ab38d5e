#!/bin/bash
# Legal programs that go wrong through Open MPI's bridge to UCC, each with its whole kind.
# Usage: programs.sh WAY LAYOUT SCENARIOS_PROGRAM SESSIONS_PROGRAM SPAWN_PROGRAM, as for launch.sh
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

layout=$2 scenarios=$3 sessions=$4 spawn=$5
job=("$layout" MV2_WAY="$1")
ranks=$((layout))

job_passes "${job[@]}" "$scenarios" services creation datatypes declined numbers requests mismatches
expect "$(grep -c "^mv2: .* failed: .*size" "$log")" 'mv2: '

# Over TCP, Open MPI itself may not survive a second start.
again=(open use close) after_finalize=(init finalize open use close)
[[ $layout != *+* ]] || again=() after_finalize=()
job_passes "${job[@]}" "$sessions" open use open use_without_0 close use close "${again[@]}"
expect 0 'mv2: '
job_passes "${job[@]}" "$sessions" open use init world use finalize use close
expect 0 'mv2: '

if ((${#after_finalize[@]} > 0)); then
    job_passes "${job[@]}" "$sessions" "${after_finalize[@]}"
    expect 0 'mv2: '
fi

# On another host, PRRTE's daemon crashes in about one spawn of ten, with or without mv2.
for _ in 1 2 3 4 5; do
    status=0
    (job_passes "${job[@]}" "${spawning[@]}" "$spawn" 2) >/dev/null || status=$?
    grep -q 'PRTE has lost communication with a remote daemon' "$log" || break
done
((status == 0)) || fail 'the job that spawns has failed'
expect 0 'mv2: '
expect $((2 * ranks + 2)) '^(parents|children|parents again): mv2$'
expect $((ranks + 4)) '^(merged|mixed): Open MPI$'
