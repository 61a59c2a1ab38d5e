#!/bin/bash
# What reads a JSON file refuses a bad one with one line that names the cause. It needs no matplotlib.
# Usage: MV2_PREFIX=PREFIX bad_json.sh

# shellcheck source=test/mpi/jobs.sh
source "$(dirname "$0")/../mpi/jobs.sh"
bin=$MV2_PREFIX/bin

# refuses CAUSE [FILE]: by default the standard input.
refuses() {
    local status=0
    "$bin/python" -B "${reader[@]}" "${2:-/dev/stdin}" >"$log" 2>&1 || status=$?
    ((status == refusal)) || fail "the status is $status, not $refusal, for '$1'"
    expect 1 .
    expect 1 "$1"
}

refuses_what_is_no_json() {
    refuses 'nested too deeply|ecursion|tack overflow' < <(head -c 3000000 /dev/zero | tr '\0' '[')
    refuses 'not UTF-8|decode byte' <<<$'{"a": "\xff"}'
    refuses 'Expecting value' </dev/null
    refuses 'Is a directory' "$work"
    refuses 'No such file' "$work/two"$'\n'lines
}

# spoil FIELD VALUE: the sound file, with that value in each field of that name.
spoil() {
    sed -E "s/\"$1\": (\\[[^]{]*\\]|[^,}]*)/\"$1\": $2/g" "$work/sound"
}

reader=("$bin/mv2_plot" -o "$work/bad.png") refusal=2
refuses_what_is_no_json
refuses 'longer than 256 MiB' /dev/zero
refuses 'cannot read the standard input' - <&-
refuses 'none of the tools' <<<'[1]'
refuses '\.results must be a list' <<<$'\xef\xbb\xbf{"results": 1}'
refuses '\.results\[0\]\.collective is missing' <<<'{"results": [{}]}'

"$bin/mv2_info" plan bcast:binomial --ranks 4 --bytes 8 --json >"$work/sound"
for value in 1000000000000 0 2.5 true null '"4"' '[]'; do
    refuses '\.ranks must be a whole number from 1 to 65536' < <(spoil ranks "$value")
done
refuses '\.messages\[0\]\.to must be' < <(spoil to -1)
refuses '\.algorithm must be a short text' < <(spoil algorithm '"\\ud800"')

echo '{"platform": "a", "cells": [{"collective": "b", "ranks": 2, "bytes": 8, "gain_over": {"c": 2}}]}' \
    >"$work/sound"
for value in NaN -Infinity 1e999 "1$(printf %0400d 0)" -1 '"2"'; do
    refuses '\.cells\[0\]\.gain_over\.c must be a number' < <(spoil c "$value")
done
[[ ! -e $work/bad.png ]] || fail "bad input left a picture"

reader=("$here/../../bench/node/compare.py" --prefix "$MV2_PREFIX" --install-in "$work" --load) refusal=1
refuses_what_is_no_json
times='{"bcast:8": [1.5]}'
cat >"$work/sound" <<JSON
{"conditions": "", "rows": ["bcast"], "sizes": [8], "peers": ["ompi-ucx"],
 "times": {"mv2": $times, "ompi-ucx": $times, "twin": $times}}
JSON
"$bin/python" -B "${reader[@]}" "$work/sound" >"$log" 2>&1 || fail "a sound file is refused"
refuses 'rows are not' < <(spoil rows 1)
refuses 'sizes are not' < <(spoil sizes '[1e999]')
refuses "lacks times of 'other'" < <(spoil peers '["other"]')
for value in '[NaN]' '[0.0]' '[]' null; do
    refuses 'not positive numbers' < <(spoil bcast:8 "$value")
done
