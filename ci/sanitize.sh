#!/bin/bash
# Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer.
# Usage: sanitize.sh [make variables...], from the top of the checkout.
set -euo pipefail

# UCC loads whichever plug-in is in its prefix, so this build has an environment of its own.
build=${BUILD:-build}/sanitized
make=(make BUILD="$build" CMAKE_FLAGS='-DMV2_SANITIZE=address,undefined' "$@")

"${make[@]}" install
if ! grep -q __asan_report "$build/env/lib/ucc/libucc_tl_mv2.so"; then
    echo "sanitize.sh: the installed plug-in is not instrumented" >&2
    exit 1
fi

# ucc_info and gdb are not instrumented, and the first loads the plug-in.
export ASAN_OPTIONS=verify_asan_link_order=0 UBSAN_OPTIONS=print_stacktrace=1
# gcc 12's leak checker misreads the thread-local storage of loaded libraries, and crashes.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export UCX_HANDLE_ERRORS=none # Leave crashes to the sanitizer, which says more.
export UCX_TLS=^cma # UCX 1.22's probe of that transport crashes under ASan.
"${make[@]}" test
