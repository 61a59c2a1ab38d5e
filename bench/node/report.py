"""The results as text."""

from collections.abc import Iterable, Iterator
from statistics import geometric_mean

from results import (
    COLLECTIVES,
    DUP,
    INIT,
    MANY_PENDING,
    MV2,
    NEW_COUNTS,
    ONLY_SIZE,
    PENDING,
    PLAIN,
    SAME_COUNTS,
    TL_UCP,
    TWIN,
    TWINNED,
    Cell,
    Results,
    size_text,
)


def full_table(results: Results) -> Iterator[str]:
    names = [*results.peers, MV2]
    yield f"{'median us':18}{'bytes':>9}" + "".join(f"{name:>10}" for name in [*names, "ratio"])
    for cell in results.cells():
        figures = [*(results.time(name, cell) for name in names), results.ratio(cell)]
        yield f"{cell.row:18}{cell.size:9}" + "".join(f" {figure:9.2f}" for figure in figures)


def noise(results: Results) -> float:
    """The fraction by which two runs of one peer differ, at most, in nine cells of ten."""
    pairs = ((results.time(TWINNED, cell), results.time(TWIN, cell)) for cell in results.cells())
    apart = sorted(max(pair) / min(pair) - 1 for pair in pairs)
    return apart[len(apart) * 9 // 10]


def floor_lines(results: Results) -> Iterator[str]:
    for cell in results.cells():
        if cell.row == "bcast" and (floor := results.floor(cell.size)):
            yield (
                f"bcast of {size_text(cell.size)}: mv2 takes "
                f"{results.time(MV2, cell) / floor:.2f}x the floor of {floor:.2f} us"
            )


def set_up_lines(results: Results) -> Iterator[str]:
    if SAME_COUNTS in results.rows and NEW_COUNTS in results.rows:
        for size in results.sizes:
            same, new = (results.time(MV2, Cell(row, size)) for row in (SAME_COUNTS, NEW_COUNTS))
            yield (
                f"alltoallv of {size_text(size)}: mv2 takes {new:.2f} us with new counts, "
                f"{same:.2f} us with repeated ones ({new - same:+.2f})"
            )
    if DUP in results.rows:
        cell = Cell(DUP, ONLY_SIZE[DUP])
        names = dict.fromkeys((MV2, PLAIN, TL_UCP, results.fastest_peer(cell)))
        times = (f"{name} {results.time(name, cell):.1f} us" for name in names)
        yield f"dup, allreduce, free: {', '.join(times)}"
    if results.has(INIT):
        own, plain = (results.time(name, INIT) / 1000 for name in (MV2, PLAIN))
        yield f"MPI_Init: mv2 {own:.1f} ms, {PLAIN} {plain:.1f} ms ({own - plain:+.1f})"


def pending_lines(results: Results) -> Iterator[str]:
    def per_call(name: str, cell: Cell) -> str:
        calls = cell.size // 4
        return f"{results.time(name, cell) / calls:.2f} us with {calls:,}"

    if PENDING in results.rows:
        few = Cell(PENDING, ONLY_SIZE[PENDING])
        yield (
            f"each of many pending allreduces: mv2 {per_call(MV2, few)} and "
            f"{per_call(MV2, MANY_PENDING)}, {PLAIN} {per_call(PLAIN, few)}"
        )


def verdict_lines(results: Results) -> Iterator[str]:
    cells = [cell for cell in results.cells() if cell.row in COLLECTIVES]
    if not cells:
        return
    for peer in results.peers:
        mean = geometric_mean(results.ratio(cell, peer) for cell in cells)
        yield f"{peer} takes {mean:.2f}x the time of mv2"
    worst = min(cells, key=results.ratio)
    yield (
        f"against the fastest peer in each of {len(cells)} cells: "
        f"geomean {geometric_mean(map(results.ratio, cells)):.2f}, "
        f"worst {results.ratio(worst):.2f} ({worst.row}, {size_text(worst.size)})"
    )


def summary(results: Results) -> Iterator[str]:
    yield results.conditions
    yield f"noise: {TWINNED} differs from itself by up to {noise(results):.0%} in nine cells of ten"
    yield from floor_lines(results)
    yield from set_up_lines(results)
    yield from pending_lines(results)
    yield from verdict_lines(results)


def markdown_row(entries: Iterable[str]) -> str:
    return f"| {' | '.join(entries)} |"


def markdown(results: Results) -> Iterator[str]:
    """The ratios by collective and size, and the summary. A row of one size has one entry."""
    yield markdown_row(["fastest peer's time / mv2's", *map(size_text, results.sizes)])
    yield markdown_row(["---", *["---:"] * len(results.sizes)])
    for row in results.rows:
        ratios = [f"{results.ratio(cell):.2f}" for cell in results.cells() if cell.row == row]
        yield markdown_row([row, *ratios, *[""] * (len(results.sizes) - len(ratios))])
    yield ""
    yield from (f"- {line}" for line in summary(results))
