"""The cells of the table, and what was measured in them."""

import json
import re
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

COLLECTIVES = (
    "barrier",
    "bcast",
    "reduce",
    "allreduce",
    "reduce_scatter",
    "gather",
    "scatter",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallv",
)
SAME_COUNTS, NEW_COUNTS, DUP = "alltoallv_same", "alltoallv_new", "dup_allreduce_free"
PENDING = "pending"
ROWS = (*COLLECTIVES, SAME_COUNTS, NEW_COUNTS, DUP, PENDING)
ONLY_SIZE = {"barrier": 0, DUP: 8, PENDING: 4000}

MV2, PLAIN, TL_UCP, TWINNED = "mv2", "ompi-ob1", "ucc-ucp", "ompi-ucx"
TWIN, FLOOR = "twin", "floor"


class BenchError(Exception):
    """The comparison cannot go on."""


class Cell(NamedTuple):
    row: str
    size: int

    def __str__(self) -> str:
        return f"{self.row}:{self.size}"


# Timed beside the table. The peers would take too long over so many pending calls.
INIT, MANY_PENDING = Cell("init", 0), Cell(PENDING, 400_000)


def cells_of(rows: list[str], sizes: list[int]) -> list[Cell]:
    return [
        Cell(row, size)
        for row in rows
        for size in ([ONLY_SIZE[row]] if row in ONLY_SIZE else sizes)
    ]


def size_text(size: int) -> str:
    for unit, name in ((1 << 20, "MiB"), (1 << 10, "KiB")):
        if size >= unit and size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} B"


def parse_times(output: str) -> dict[str, float]:
    """Picks the lines of timer.c or floor.c out from whatever else a library printed."""
    return {
        cell: float(us)
        for cell, us in re.findall(r"^(\w+:\d+) ([\d.]+)$", output, re.MULTILINE)
    }


@dataclass
class Results:
    conditions: str
    rows: list[str]
    sizes: list[int]
    peers: list[str]
    # Microseconds by contender and cell, one for each round.
    times: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Results":
        return cls(**json.loads(path.read_text()))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)) + "\n")

    def add(self, contender: str, times: dict[str, float]) -> None:
        for cell, time in times.items():
            self.times.setdefault(contender, {}).setdefault(cell, []).append(time)

    def cells(self) -> list[Cell]:
        return cells_of(self.rows, self.sizes)

    def time(self, contender: str, cell: Cell) -> float:
        return statistics.median(self.times[contender][str(cell)])

    def has(self, cell: Cell) -> bool:
        return str(cell) in self.times[MV2]

    def fastest_peer(self, cell: Cell) -> str:
        return min(self.peers, key=lambda peer: self.time(peer, cell))

    def ratio(self, cell: Cell, peer: str | None = None) -> float:
        """A peer's time over mv2's; by default, that of the cell's fastest."""
        return self.time(peer or self.fastest_peer(cell), cell) / self.time(MV2, cell)

    def floor(self, size: int) -> float | None:
        ways = (Cell(way, size) for way in ("shm", "cma", "cma2"))
        measured = self.times.get(FLOOR, {})
        return min(
            (self.time(FLOOR, way) for way in ways if str(way) in measured),
            default=None,
        )
