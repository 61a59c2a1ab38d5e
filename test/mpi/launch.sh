#!/bin/bash
# Start an MPI job as the tests do.
# Usage: MV2_PREFIX=PREFIX launch.sh LAYOUT [VARIABLE=VALUE...] [mpirun options] PROGRAM...
# LAYOUT is a number of ranks on this machine, or the ranks of each make-believe node, as in 1+3+2.
# MV2_WAY, among the variables, is the way to mv2:
#   named      UCC_TLS=mv2 and no activation; the default
#   activated  the installed activation script, and nothing else
#   bridge     Open MPI's bridge to UCC, and the team layer
#   none       nothing is set, so that Open MPI serves
set -euo pipefail

layout=$1
shift
timeout=${MV2_TIMEOUT:-100}
PATH=${MV2_PREFIX:?must name the prefix that mv2 is installed in}/bin:$PATH

variables=()
while [[ $1 =~ ^[A-Za-z0-9_]+= ]]; do
    [[ $1 != MV2_WAY=* ]] || MV2_WAY=${1#*=}
    variables+=("$1")
    shift
done

# The caller's shell may be activated. MV2_SERVER tells the test programs whom to expect.
unset UCC_TLS "${!OMPI_MCA_coll@}" PMIX_MCA_pmdl_ompi_include_envars
export MV2_SERVER=mv2
case ${MV2_WAY:-named} in
named) export UCC_TLS=mv2 ;;
activated)
    # shellcheck source=packaging/activate.sh
    source "$MV2_PREFIX/etc/conda/activate.d/mv2.sh"
    ;;
bridge)
    export UCC_TLS=mv2 OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100 MV2_SERVER=TL_MV2
    export OMPI_MCA_coll=^mv2,han # han gives wrong results on permuted communicators.
    ;;
none) export MV2_SERVER='Open MPI' ;;
*)
    echo "launch.sh: there is no way '$MV2_WAY'" >&2
    exit 2
    ;;
esac
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI leaks, in code that it has unloaded.
# Open MPI's own use of UCX is left out, since it prints errors where there is no fabric.
export OMPI_MCA_pml=ob1 OMPI_MCA_osc=^ucx "${variables[@]}"

# Otherwise PMIx holds back the end of what it has read, if that is within a line, and puts it in
# front of the next output of any rank or stream.
raw=(--output :raw)
if [[ -v VERBS_GUEST ]]; then # In ci/verbs.sh, where no mpirun options may come first.
    set -- "$(dirname "$0")/../../ci/split.sh" "$layout" "$@"
elif [[ $layout == *+* ]]; then
    NODES_TIMEOUT=$timeout exec "$(dirname "$0")/../../ci/nodes.sh" "$MV2_PREFIX" "$layout" "${raw[@]}" "$@"
else
    export UCX_NET_DEVICES=lo OMPI_MCA_btl_tcp_if_include=lo
fi
# Unbound and yielding, the ranks get along with whatever else the machine is running.
exec mpirun --allow-run-as-root --timeout "$timeout" -n $((layout)) "${raw[@]}" \
    --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 \
    --mca btl "${OMPI_MCA_btl:-self,sm}" "$@"
