#!/bin/bash
# Cross-compile the component, the team layer and the tools for aarch64. The headers are those of
# this machine's PREFIX, and empty libraries stand in for its own, so the results cannot run.
# Usage: aarch64.sh PREFIX, from the top of the checkout. It needs aarch64-linux-gnu-gcc.
set -euo pipefail

prefix=$(realpath "${1:?usage: aarch64.sh PREFIX}")
PATH=$prefix/bin:$PATH
compiler=aarch64-linux-gnu-gcc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/lib/cmake"
ln -s "$prefix/include" "$work"
cp -r "$prefix"/lib/cmake/{ucc,ucx} "$work/lib/cmake"
for library in ibverbs mpi pmix ucc ucm ucp ucs; do
    "$compiler" -shared -x c /dev/null -o "$work/lib/lib$library.so"
done

cmake -S . -B "$work/tree" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$work" -DMV2_WERROR=ON \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--unresolved-symbols=ignore-all \
    -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_C_HEADER_DIR="$work/include" -DMPI_C_LIB_NAMES=mpi \
    -DMPI_mpi_LIBRARY="$work/lib/libmpi.so" -DBUILD_TESTING=OFF
cmake --build "$work/tree" --parallel "${JOBS:-$(nproc)}"
for module in mpi/open_mpi/mca_coll_mv2.so ucc_tl/libucc_tl_mv2.so; do
    readelf --file-header "$work/tree/src/$module" | grep AArch64
done
