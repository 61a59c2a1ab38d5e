#!/bin/bash
# Time whole runs of a job with and without mv2, in turns. See docs/performance.md.
# Usage: application.sh RUNS mpirun ARGUMENT..., with mv2 installed in that Open MPI.
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ || $# -lt 2 ]]; then
    echo 'usage: application.sh RUNS mpirun ARGUMENT...' >&2
    exit 2
fi
runs=$1 job=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# milliseconds VARIABLE=VALUE...
milliseconds() {
    local start=${EPOCHREALTIME//[.,]/}
    if ! env "$@" "${job[@]}" >"$work/output" 2>&1 </dev/null; then
        cat "$work/output" >&2
        exit 1
    fi
    echo $(((${EPOCHREALTIME//[.,]/} - start) / 1000))
}

# The report slows calls down, so this run is not among the timed ones.
milliseconds UCC_TLS=mv2 UCC_TL_MV2_REPORT="$work/report.json" >/dev/null
if ! grep -qs '"algorithm"' "$work/report.json"; then
    echo 'application.sh: mv2 served none of its calls' >&2
    exit 1
fi
for ((run = 0; run < runs; run++)); do
    plain=$(milliseconds OMPI_MCA_coll_mv2_enable=0)
    mv2=$(milliseconds UCC_TLS=mv2)
    echo "$plain $mv2"
done | awk '
    { printf "run %d: %d ms without mv2, %d ms with it\n", NR, $1, $2; sum += log($1 / $2); wins += $2 < $1 }
    END { if (NR) printf "with mv2: %.3f times as fast in geometric mean, and faster in %d runs of %d\n", exp(sum / NR), wins, NR }'
