#!/bin/bash
# Includes point as docs/architecture.md says. Run it from the top of the checkout.
# shellcheck source=test/mpi/jobs.sh
source test/mpi/jobs.sh

# plant FILE HEADER...: a file under src that includes those headers.
plant() {
    local file=$work/src/$1
    shift
    mkdir -p "$(dirname "$file")"
    printf '#include %s\n' "$@" >"$file"
}

# finds COUNT: the check fails with that many complaints. The planted files are then removed.
finds() {
    ! ci/includes.sh "$work" >"$log" 2>&1 || fail 'it passed with faults'
    expect "$1" .
    rm -r "$work/src"
}

mkdir "$work/docs"
sed '/^| .src.base. /s/| |$/| plan |/' docs/architecture.md >"$work/docs/architecture.md"
plant plan/upward.c '"algos/registry.h"'
plant engine/sideways.h '<select/select.h>'
plant tools/relative.c '"../ucc_tl/abi.h"'
plant new/unlisted.c '"base/hash.h"'
plant tools/indirect.c '"base/hash.h"'
finds 5
expect 1 'architecture.md:[0-9]+: plan is not a folder higher'
expect 4 '^src/.*/(upward|sideways|relative|unlisted)\.[ch]:1: '

# This table allows all that follows, so that only the other rules can object.
cat >"$work/docs/architecture.md" <<'END'
| `src/core` | | |
| `src/ucc_tl` | | core |
| `src/mpi` | | ucc_tl |
| `src/tools` | | mpi |
END

# No header here includes itself by way of others: the circles pass through the source files.
plant core/a.c '"core/a.h"' '"core/deep/b.h"'
plant core/deep/b.c '"core/c.h"'
plant core/c.h '"a.h"'
plant tools/x.cpp '"tools/y.hpp"'
plant tools/y.hpp '"tools/x.h"'
plant tools/diamond.c '"core/a.h"' '"core/c.h"'
touch "$work/src/"{core/a.h,core/deep/b.h,tools/x.h}
finds 2
expect 1 '^src/core/c.h:1: a circle of includes: core/a -> core/deep/b -> core/c -> core/a$'
expect 1 '^src/tools/y.hpp:1: a circle of includes: tools/x -> tools/y -> tools/x$'

plant core/knows_ucc.c '<ucc/api/ucc.h>'
plant mpi/knows_ucc.c '"ucc_tl/abi.h"'
plant core/knows_mpi.c '<mpi.h>'
plant tools/knows_mpi.c '<mpi.h>'
plant ucc_tl/knows_core.c '"core/team.h"'
plant mpi/open_mpi/knows_core.c '"core/report/report.h"'
plant ucc_tl/fine.c '<ucc/api/ucc.h>' '"ucc_tl/abi.h"' '"core/mv2.h"'
plant mpi/fine.c '<mpi.h>' '"core/mv2.h"'
plant tools/fine.c '<ucc/api/ucc.h>' '"ucc_tl/abi.h"' '"core/team.h"' '<smpi/smpi.h>'
finds 6
expect 2 '/knows_ucc.c:1: .*UCC is for'
expect 2 '/knows_mpi.c:1: .*MPI is for'
expect 2 '/knows_core.c:1: .*only core/mv2.h'

ci/includes.sh >"$log" 2>&1 || fail 'an include points the wrong way'
