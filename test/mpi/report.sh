#!/bin/bash
# The job report is valid JSON, and counts what UCC's trace does. Usage: report.sh RANDOM_PROGRAM
# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/jobs.sh"

# Most of the calls are on sub-communicators, with any rank as their first.
job_passes 3+3 UCC_TL_MV2_REPORT="$work/report.json" UCC_COLL_TRACE=info "$1" 5 40 65536
expect 0 'mv2: '

grep -oP 'coll_init: \K\w+(?=.*\{TL_MV2\})' "$log" | tr '[:upper:]' '[:lower:]' | sort >"$work/traced"
"$MV2_PREFIX/bin/python" -c '
import json, sys
for row in json.load(sys.stdin)["served"]:
    print((row["collective"] + "\n") * row["calls"], end="")
' <"$work/report.json" | sort >"$work/reported"

[[ -s $work/traced ]] || fail 'the trace is empty'
diff <(uniq -c "$work/traced") <(uniq -c "$work/reported") || fail 'the report differs from the trace'
