#!/bin/bash
# Hold a communicator's memory to 1.1 times that under plain Open MPI.
# Usage: communicators.sh LAYOUT PROGRAM ROUNDS
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

job_passes "$1" MV2_WAY=none "$2" "$3"
plain=$(sed -nE 's/^a duplicate: ([0-9]+) bytes$/\1/p' "$log")
[[ $plain ]] || fail "plain Open MPI was not measured"
echo "a duplicate under plain Open MPI: $plain bytes"
job_passes "$@" "$plain"
expect 1 '^a duplicate: '
cat "$log"
