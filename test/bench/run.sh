#!/bin/bash
# Runs a test of the modules in bench/node.
# Usage: MV2_PREFIX=PREFIX run.sh FILE [ARGUMENT...]
set -euo pipefail

here=$(dirname "$0")
PYTHONPATH=$here/../../bench/node exec "$MV2_PREFIX/bin/python" -B "$here/$1" "${@:2}"
