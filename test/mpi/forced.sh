#!/bin/bash
# Force each algorithm in each of its roles, one of every collective at a time, for up to TURNS turns.
# Usage: forced.sh LAYOUT slot|node TURNS CHOICES_PROGRAM RANDOM_PROGRAM SCENARIOS_PROGRAM
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

layout=$1 rank_by=$2 turns=$3 random=$5 scenarios=$6
choices=$("$4" "$layout" "$rank_by")
[[ -n $choices ]] || fail 'the registry has no choice'

for ((number = 1; number <= turns; number++)); do
    chosen=$(grep "^$number " <<<"$choices") || break
    awk '{ print $2, "* * *", $3, $4 ? "intra=" $4 : "" }' <<<"$chosen" | tee "$work/forced.tune"
    forced=("$layout" UCC_TL_MV2_TUNING="$work/forced.tune")

    # A line that ends with the rule shows that nothing was substituted.
    job_passes "${forced[@]}" UCC_TL_MV2_LOG_LEVEL=info --rank-by "$rank_by" "$scenarios" every_collective
    while read -r _ collective algorithm intra; do
        choice="$algorithm( .*)?${intra:+ intra=$intra( .*)?}"
        expect + "^mv2: $collective (of .* )?on $((layout)) ranks: $choice \(.*forced.tune:[0-9]+\)$"
    done <<<"$chosen"

    job_passes "${forced[@]}" --rank-by "$rank_by" "$random" "$number" 30 1048576
done
