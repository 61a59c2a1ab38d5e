#!/bin/bash
# Force each two-level form of the registry in turn, one of every collective at a time.
# Usage: two_level.sh LAYOUT FORMS_PROGRAM RANDOM_PROGRAM SCENARIOS_PROGRAM
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

layout=$1 random=$3 scenarios=$4
forms=$("$2")
[[ -n $forms ]] || fail 'the registry has no two-level form'

most=$(sort -n <<<"$forms" | tail -n 1)
for ((number = 1; number <= ${most%% *}; number++)); do
    chosen=$(grep "^$number " <<<"$forms")
    awk '{ print $2, "* * *", $3, "intra=" $4 }' <<<"$chosen" | tee "$work/forced.tune"
    forced=("$layout" UCC_TL_MV2_TUNING="$work/forced.tune")

    # A line that ends with the rule shows that nothing was substituted.
    job_passes "${forced[@]}" UCC_TL_MV2_LOG_LEVEL=info "$scenarios" every_collective
    while read -r _ collective leaders intra; do
        expect + "^mv2: $collective of .* on $((layout)) ranks: $leaders( .*)? intra=$intra( .*)? \(.*forced.tune:[0-9]+\)$"
    done <<<"$chosen"

    job_passes "${forced[@]}" "$random" "$number" 60 1048576
done
