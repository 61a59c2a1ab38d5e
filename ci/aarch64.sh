#!/bin/bash
# Cross-compile the plug-in and the tools for aarch64. The headers are those of this machine's
# PREFIX, and empty libraries stand in for its own, so the results cannot run.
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
for library in ibverbs pmix ucc ucm ucp ucs; do
    "$compiler" -shared -x c /dev/null -o "$work/lib/lib$library.so"
done

cmake -S . -B "$work/tree" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$work" -DMV2_WERROR=ON \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--unresolved-symbols=ignore-all \
    -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DBUILD_TESTING=OFF
cmake --build "$work/tree" --parallel "${JOBS:-$(nproc)}"
readelf --file-header "$work/tree/src/ucc_tl/libucc_tl_mv2.so" | grep AArch64
