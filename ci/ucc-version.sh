#!/bin/bash
# Build against another of conda-forge's UCC releases, and run the tests that depend on the release.
# Usage: [CC=clang] ucc-version.sh VERSION, from the top of the checkout.
# It needs iproute2, and root or unprivileged user namespaces.
set -euo pipefail

version=${1:?usage: ucc-version.sh VERSION}
build=$(realpath -m "${BUILD:-build}/ucc/$version")
mkdir -p "$build"
sed "s/ucc=.*/ucc=$version/" environment.yml >"$build/environment.yml"

make install BUILD="$build" ENVIRONMENT="$build/environment.yml" \
    CMAKE_FLAGS="${CMAKE_FLAGS:-} -DBUILD_TESTING=ON"
PATH=$build/env/bin:$PATH:/usr/sbin:/sbin
ucc_info -v | grep -F "UCC version=$version."

tests='^ucc\.(abi|exports|posting|service|threads|versions)'
# Each release comes with its own UCX and Open MPI, so the component is tested too.
tests+='|^mpi\.(bridge\.(random|threads|hosts|scenarios|spawned)|abi|random\.shm\.3|hosts\.shm\.2|messages)'
# UCX 1.20, which comes with UCC 1.6 and 1.7, misreads a peer's loopback address and finds no route
# to it. In this private network every route is the loopback.
unshare --net --map-root-user sh -c 'ip link set lo up && ip route add default dev lo && exec "$@"' - \
    ctest --test-dir "$build/cmake" --output-on-failure --no-tests=error \
    --output-junit results.xml --tests-regex "$tests"
