"""The calls that the comparison simulates."""

from __future__ import annotations

from dataclasses import dataclass

K, M, G = 1 << 10, 1 << 20, 1 << 30
ELEMENT = 4

COLLECTIVES = ("bcast", "reduce", "allreduce", "reduce_scatter", "allgather", "alltoall")
SELECTORS = ("mvapich2", "ompi", "mpich", "impi")
SIZES = (8, 64, 512, 4 * K, 32 * K, 256 * K, M, 4 * M)


@dataclass(frozen=True)
class Grid:
    platform: str
    ppn: int  # its cores
    ranks: tuple[int, ...]
    sizes: tuple[int, ...]


# The rules were chosen on other ranks and other sizes than those of an unseen grid.
UNSEEN_SIZES = (24, 200, 1500, 12000, 100 * K, 700 * K, 3 * M)
GRIDS = {
    "fdr": Grid("fdr", 16, (64, 240, 1024, 4096), SIZES),
    "fdr-unseen": Grid("fdr", 16, (96, 400), UNSEEN_SIZES),
    "modern": Grid("modern", 128, (512, 1920), SIZES),
    "modern-unseen": Grid("modern", 128, (768,), UNSEEN_SIZES),
}


@dataclass(frozen=True)
class Cell:
    collective: str
    ranks: int
    bytes: int  # as rules count them

    @property
    def longest_buffer(self) -> int:
        return self.bytes * (self.ranks if self.collective in ("allgather", "alltoall") else 1)


def cells_of(grid: Grid) -> list[Cell]:
    """A reduce_scatter has whole blocks of at least one element."""
    cells = []
    for ranks in grid.ranks:
        for collective in COLLECTIVES:
            unit = ELEMENT * (ranks if collective == "reduce_scatter" else 1)
            sizes = sorted({max(size // unit, 1) * unit for size in grid.sizes})
            cells += [Cell(collective, ranks, size) for size in sizes]
    return [cell for cell in cells if cell.longest_buffer <= G]
