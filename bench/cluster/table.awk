# Makes the table of compare.sh from its results: contender, collective, bytes, time and server,
# sorted by collective, bytes, contender and time. The first of the contenders is mv2.
BEGIN {
    columns = split(contenders, contender)
}

$2 == "goodput" {
    goodput += $4
    goodputs++
    next
}

# Open MPI falls back on its own collectives without a word.
$1 == "mv2" && $5 != "coll/mv2" {
    print "mv2 did not serve " $2 " of " $3 " bytes" >"/dev/stderr"
    failed = 1
    exit
}

$1 == "ucp" && !/TL_UCP/ && !declined[$2]++ {
    print "tl/ucp left " $2 " to Open MPI"
}

{
    if (rows == 0 || $2 != collective[rows] || $3 != bytes[rows]) {
        collective[++rows] = $2
        bytes[rows] = $3
    }
    times[rows, $1, ++runs[rows, $1]] = $4
}

function median(row, column,    who, count) {
    who = contender[column]
    count = runs[row, who]
    return (times[row, who, int((count + 1) / 2)] + times[row, who, int(count / 2) + 1]) / 2
}

function print_heading(first, second,    column) {
    printf "\n%-15s %8s", first, second
    for (column = 1; column <= columns; column++)
        printf " %9s", contender[column]
    print ""
}

function print_times(row,    column) {
    printf "%-15s %8d", collective[row], bytes[row]
    for (column = 1; column <= columns; column++)
        printf " %9.0f", median(row, column)
    print ""
}

function print_geomeans(name,    column, row, count, sum) {
    printf "%-15s %8s", name, ""
    for (column = 1; column <= columns; column++) {
        count = sum = 0
        for (row = 1; row <= rows; row++) {
            if (name == "all" || name == collective[row]) {
                sum += log(median(row, column) / median(row, 1))
                count++
            }
        }
        printf " %9.2f", exp(sum / count)
    }
    print ""
}

# `crossings`: how often the message must at least cross a node's link.
function print_against_link(row, crossings,    column) {
    printf "%-15s %8d", collective[row], bytes[row]
    for (column = 1; column <= columns; column++)
        printf " %9.2f", median(row, column) / (crossings * bytes[row] * goodputs / goodput)
    print ""
}

END {
    if (failed)
        exit 1
    printf "Goodput B: %.1f MB/s\n", goodput / goodputs
    print_heading("microseconds", "bytes")
    for (row = 1; row <= rows; row++)
        print_times(row)

    print_heading("time / mv2's", "geomean")
    for (row = 1; row <= rows; row++)
        if (collective[row] != collective[row + 1])
            print_geomeans(collective[row])
    print_geomeans("all")

    print_heading("time / link's", "bytes")
    for (row = 1; row <= rows; row++)
        if (collective[row] != collective[row + 1] && collective[row] ~ /^(allreduce|bcast)$/)
            print_against_link(row, collective[row] == "bcast" ? 1 : 2 * (nodes - 1) / nodes)
}
