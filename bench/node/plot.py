"""The results as a picture: a panel for each collective, with each peer's time over mv2's."""

import math
from pathlib import Path
from typing import Any

from results import ONLY_SIZE, BenchError, Results, size_text

COLUMNS, MAX_TICKS = 4, 6
MARKERS = "os^vDPX"


def draw_panel(axes: Any, results: Results, row: str) -> None:
    sizes = results.sizes
    axes.axhline(1, color="black", linewidth=1.2, label="mv2")
    for peer, marker in zip(results.peers, MARKERS, strict=False):
        cells = results.compared([row], peer)
        ratios = [results.ratio(cell, peer) for cell in cells]
        axes.plot(
            [cell.size for cell in cells],
            ratios,
            marker=marker,
            markersize=2.5,
            linewidth=0.9,
            label=peer,
        )
    axes.set_title(row, loc="left", fontsize=9)
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    ticks = sizes[:: math.ceil(len(sizes) / MAX_TICKS)]
    axes.set_xticks(ticks, [size_text(size).replace(" ", "").rstrip("iB") for size in ticks])
    axes.tick_params(labelsize=7)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(axis="y", color="0.9")


def draw_figure(figure: Any, results: Results, rows: list[str]) -> None:
    columns = min(COLUMNS, len(rows))
    lines = math.ceil(len(rows) / columns)
    figure.set_size_inches(8.4, 1.2 + 1.6 * lines)
    panels = figure.subplots(lines, columns, sharey=True, squeeze=False).flatten()
    for axes, row in zip(panels, rows, strict=False):
        draw_panel(axes, results, row)
    for axes in panels[len(rows) :]:
        axes.remove()
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
    figure.supylabel("time over mv2's: above 1, mv2 is faster", fontsize=9)
    figure.supxlabel(f"bytes in a block\n{results.conditions}", fontsize=9)


def draw(results: Results, path: Path) -> None:
    rows = [row for row in results.rows if row not in ONLY_SIZE]
    if not rows:
        raise BenchError("nothing to plot: no row has sizes")
    # Imported late, since nothing else needs matplotlib.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"font.size": 8, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(layout="constrained")
        draw_figure(figure, results, rows)
        figure.savefig(path, dpi=100)
