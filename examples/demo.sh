#!/bin/bash
# Run collectives.c with Open MPI's own collectives and with mv2's component, and compare times.
# Usage: [RANKS=2] demo.sh PREFIX PROGRAM
set -euo pipefail

prefix=${1:?usage: demo.sh PREFIX PROGRAM} program=${2:?usage: demo.sh PREFIX PROGRAM}
ranks=${RANKS:-2}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export OMPI_MCA_btl=self,sm UCX_NET_DEVICES=lo # One machine needs no network.

# Open MPI counts the machine's cores, not those we may use, and would spin for whole time slices.
if ((ranks > $(nproc))); then
    export OMPI_MCA_mpi_yield_when_idle=1
fi

# run NAME BYTES VARIABLE=VALUE...: leaves the timings in NAME and the messages in NAME.log.
run() {
    local output=$work/$1 bytes=$2
    shift 2
    env "$@" "$prefix/bin/mpirun" --allow-run-as-root --oversubscribe \
        --timeout 300 -n "$ranks" "$program" "$bytes" >"$output" 2>"$output.log" || {
        cat "$output" "$output.log" >&2
        exit 1
    }
}

# mv2's log names a choice at its first use, so each size has a job of its own.
compare() {
    local bytes=$1 collective stock mine choice
    run stock "$bytes" OMPI_MCA_coll=^mv2,ucc
    # Without Open MPI's bridge to UCC, only the component can lead to mv2.
    run mv2 "$bytes" OMPI_MCA_coll=^ucc UCC_TLS=mv2 UCC_TL_MV2_LOG_LEVEL=info
    while read -r collective _ stock; do
        mine=$(sed -n "s/^$collective $bytes //p" "$work/mv2")
        choice=$(sed -n "/^mv2: $collective of .* ranks: /{s///p;q}" "$work/mv2.log")
        if [[ -z $mine || -z $choice ]]; then
            cat "$work/mv2" "$work/mv2.log" >&2
            echo "demo: mv2 did not serve $collective" >&2
            exit 1
        fi
        row "$collective" "$bytes" "$stock" "$mine" \
            "$(LC_ALL=C awk "BEGIN { printf \"%.2fx\", $stock / $mine }")" "$choice"
    done <"$work/stock"
}

row() {
    printf '%-10s %8s %10s %10s %8s  %s\n' "$@"
}

printf '\n%s ranks; median time of the slowest rank, in microseconds\n\n' "$ranks"
row collective bytes 'Open MPI' mv2 speed-up "mv2's algorithm (rule)"
for size in 8 1024 65536 1048576; do
    compare "$size"
done
printf '\nAll results were right. To run a program of your own:\n\n'
printf '    micromamba activate %s    # or mamba, or conda\n' "$prefix"
printf '    UCC_TLS=mv2 mpirun -n 2 ./app\n'
