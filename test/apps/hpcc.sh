#!/bin/bash
# HPC Challenge, which checks its own answers. Usage: hpcc.sh LAYOUT, of 4 ranks, as for launch.sh.
inputs=$(realpath "$(dirname "$0")")
# shellcheck source=test/apps/apps.sh
source "$inputs/apps.sh"

need hpcc
cp "$inputs/hpccinf.txt" .
app_passes "$1" hpcc
served allgather allreduce alltoall barrier bcast gather reduce
declined_nothing

cat hpccoutf.txt >>"$log"
expect 1 '^Success=1$'
expect 1 '^HPL_N=400$' # It falls back on values of its own if it cannot read the input.
expect 2 '^MPIRandomAccess(_LCG)?_Errors=0$'
expect + 'PASSED'
expect 0 'FAILED'
grep -E '^(Success|MPIFFT_maxErr|PTRANS_residual)=' hpccoutf.txt
