#!/bin/bash
# Check that includes point one way: between folders as the table in docs/architecture.md has it, and
# between modules without a circle. UCC and MPI stay in their front ends, which see only core/mv2.h.
# Usage: includes.sh [CHECKOUT]
set -euo pipefail
cd "${1:-.}"

# shellcheck disable=SC2016 # They are awk's.
find src \( -name '*.[ch]' -o -name '*.[ch]pp' \) -print0 | sort -z | xargs -0 awk '
function complain(text) {
    printf "%s:%d: %s\n", FILENAME, FNR, text
    failed = 1
}

# x.c and x.h are one module.
function module_of(file) {
    sub(/\.[a-z]+$/, "", file)
    return file
}

# The rule that keeps a folder from a header, or "".
function objection(folder, header,    parts) {
    split(header, parts, "/")
    if (header ~ /\.\.\//) {
        return "write its path from src"
    }
    if (parts[1] ~ /^(ucc|ucc_tl)$/ && folder !~ /^(ucc_tl|tools)$/) {
        return "UCC is for src/ucc_tl and src/tools"
    }
    if (header == "mpi.h" && folder != "mpi") {
        return "MPI is for src/mpi"
    }
    if (parts[1] == "core" && header != "core/mv2.h" && folder ~ /^(ucc_tl|mpi)$/) {
        return "a front end sees only core/mv2.h"
    }
    if (folder in allowed && parts[1] in allowed && !index(allowed[folder], " " parts[1] " ")) {
        return "see the table of folders"
    }
    return ""
}

# Depth first. An include of a module that is still on the stack closes a circle.
function visit(module, depth,    i, j, target, circle) {
    visited[module] = 1
    stack[depth] = module
    depth_of[module] = depth
    for (i = 1; i <= include_count[module]; i++) {
        target = included[module, i]
        if (target in depth_of) {
            circle = ""
            for (j = depth_of[target]; j <= depth; j++) {
                circle = circle stack[j] " -> "
            }
            printf "%s: a circle of includes: %s%s\n", place[module, target], circle, target
            failed = 1
        } else if (!(target in visited)) {
            visit(target, depth + 1)
        }
    }
    delete depth_of[module]
}

BEGIN {
    for (i = 1; i < ARGC; i++) {
        exists[ARGV[i]] = 1
    }
}

# A row names folders above it, and may include all that those may. So there can be no cycle.
FILENAME ~ /\.md$/ {
    if (split($0, cells, "|") == 5 && cells[2] ~ /^ `src\/[a-z_]+` $/) {
        folder = substr(cells[2], 7, length(cells[2]) - 8)
        count = split(cells[4], names, /[ ,]+/)
        for (i = 1; i <= count; i++) {
            if (names[i] != "" && !(names[i] in allowed)) {
                complain(names[i] " is not a folder higher in the table")
            } else if (names[i] != "") {
                below = below allowed[names[i]]
            }
        }
        allowed[folder] = below " " folder " "
        below = ""
    }
    next
}

FNR == 1 {
    split(FILENAME, path, "/")
    if (!(path[2] in allowed)) {
        complain("src/" path[2] " is not in the table")
    }
}

/^[ \t]*#[ \t]*include/ {
    split($0, quoted, /["<>]/)
    beside = FILENAME
    sub(/[^\/]*$/, "", beside)
    header = quoted[2]
    if (index($0, "\"" header) && (beside header) in exists) {
        header = substr(beside header, length("src/") + 1)
    }
    rule = objection(path[2], header)
    from = module_of(substr(FILENAME, length("src/") + 1))
    to = module_of(header)
    if (rule != "") {
        complain("src/" path[2] " may not include " header ": " rule)
    } else if (("src/" header) in exists && from != to && !((from, to) in place)) {
        place[from, to] = FILENAME ":" FNR
        included[from, ++include_count[from]] = to
        modules[++module_count] = from
    }
}

END {
    for (i = 1; i <= module_count; i++) {
        if (!(modules[i] in visited)) {
            visit(modules[i], 1)
        }
    }
    exit failed
}
' docs/architecture.md
