#!/bin/bash
# Legal programs that go wrong through Open MPI's bridge to UCC, each with its whole kind.
# Usage: programs.sh WAY LAYOUT SCENARIOS_PROGRAM SESSIONS_PROGRAM SPAWN_PROGRAM, as for launch.sh
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

layout=$2 scenarios=$3 sessions=$4 spawn=$5
job=("$layout" MV2_WAY="$1")
ranks=$((layout))

# Open MPI chooses han where a node has several ranks, and another node has some too.
job_passes "${job[@]}" OMPI_MCA_coll_base_verbose=10 "$scenarios" \
    services creation datatypes declined numbers requests mismatches
[[ $layout != *[2-9]+* ]] || expect + 'selecting +han, priority +[0-9]+, Enabled'
expect "$(grep -c "^mv2: .* failed: .*size" "$log")" 'mv2: '

# Over TCP, Open MPI itself may not survive a second start.
again=(open use close)
[[ $layout != *+* ]] || again=()
job_passes "${job[@]}" "$sessions" open use open use_without_0 close use close "${again[@]}"
expect 0 'mv2: '
job_passes "${job[@]}" "$sessions" open use init world use finalize use close
expect 0 'mv2: '

job_passes "${job[@]}" "${spawning[@]}" "$spawn" 2
expect 0 'mv2: '
expect $((2 * ranks + 2)) '^(parents|children|parents again): mv2$'
expect $((ranks + 4)) '^(merged|mixed): Open MPI$'
