#!/bin/bash
# mv2_perftest's avg_lat is the mean since the last line that it printed.
# Usage: MV2_PREFIX=PREFIX averages.sh SLUGGARD

# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/../mpi/jobs.sh"
slowly=(1 -x LD_PRELOAD="$1" "$MV2_PREFIX/bin/mv2_perftest" -t barrier -n 3 -w 0 -v)
both_means_alike='^3,[^,]*,([^,]*),\1,.*,ok,'

job_passes "${slowly[@]}"
expect + ',interim,'
expect 0 "$both_means_alike"
job_passes "${slowly[@]}" -f
expect 0 ',interim,'
expect 1 "$both_means_alike"
