#!/usr/bin/env python3
"""Simulates the default rules beside Stampede's and beside SimGrid's four selectors."""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from cells import COLLECTIVES, ELEMENT, GRIDS, SELECTORS, Cell, cells_of

Record = dict[str, Any]
Series = tuple[str, int]  # a collective and the logarithm of a size, on teams of any size
BEST = "SimGrid's best"
PAST_A_LIMIT = re.compile(r"simulation (needs more than|exceeds)|more than \d+ steps")
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith("UCC_")}


def simulate(options: argparse.Namespace, cell: Cell, contender: str) -> float | None:
    """None past a limit. Infinite if a selector aborts, as some do on odd teams."""
    limit = min(options.limit, options.selector_limit) if contender in SELECTORS else options.limit
    command = [options.sim, cell.collective, "--json", f"--type-size={ELEMENT}"]
    command += [f"--ranks={cell.ranks}", f"--bytes={cell.bytes}", f"--limit={limit}"]
    command += [f"--platform={GRIDS[options.grid].platform}", f"--cache={options.cache}"]
    command += [f"--{'simgrid' if contender in SELECTORS else 'tuning'}={contender}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=ENVIRONMENT)
    if done.returncode == 0:
        return float(json.loads(done.stdout)["time_us"])
    print(f"{cell}, {contender}: {done.stderr}", end="", file=sys.stderr)
    if contender in SELECTORS and "gave up" in done.stderr:
        return math.inf
    if done.returncode == 1 and PAST_A_LIMIT.search(done.stderr):
        return None
    sys.exit(done.returncode)


def choice_of(options: argparse.Namespace, cell: Cell, rules: str) -> list[object]:
    command = [
        str(Path(options.sim).absolute().with_name("mv2_info")),
        "explain",
        cell.collective,
        "--json",
    ]
    command += [f"--ranks={cell.ranks}", f"--ppn={GRIDS[options.grid].ppn}", f"--tuning={rules}"]
    command += [f"--bytes={cell.bytes}", f"--type-size={ELEMENT}"]
    answer = json.loads(
        subprocess.run(command, capture_output=True, check=True, env=ENVIRONMENT).stdout
    )
    # Ranks are placed in blocks, where the two rings are one.
    name = answer["algorithm"].replace("node_ring", "ring")
    return [name, *(answer[key] for key in ("intra", "radix", "intra_radix", "segment"))]


def race(options: argparse.Namespace, cell: Cell, contenders: tuple[str, ...]) -> dict[str, float]:
    """All their times, or none: the best is not known while one is missing."""
    times = {}
    for name in contenders:
        if (time := simulate(options, cell, name)) is None:
            return {}
        times[name] = time
    return times


def measure(options: argparse.Namespace, cell: Cell, given_up: set[Series]) -> Record:
    """Teams come in rising order. Selectors too costly on one are not tried on the next."""
    series = (cell.collective, round(math.log2(cell.bytes)))
    is_same = choice_of(options, cell, options.rules) == choice_of(options, cell, "stampede")
    rivals: dict[str, tuple[str, ...]] = {} if is_same else {"stampede": ("stampede",)}
    if options.selectors and (options.all or series not in given_up):
        rivals[BEST] = SELECTORS
    gains = {"stampede": 1.0} if is_same else {}
    times: dict[str, float | None] = {"default": None}
    for rival, group in rivals.items():
        if not (found := race(options, cell, (*group, options.rules))):
            given_up.add(series)
            continue
        times["default"] = found[options.rules]
        times |= {name: found[name] for name in group if math.isfinite(found[name])}
        if math.isfinite(best := min(found[name] for name in group)):
            gains[rival] = best / found[options.rules]
    return {**vars(cell), "time_us": times, "gain_over": gains}


def summary(records: list[Record], rival: str) -> str:
    gains = [record["gain_over"][rival] for record in records if rival in record["gain_over"]]
    share = f" ({len(gains)}/{len(records)})" if len(gains) < len(records) else ""
    return f"{geometric_mean(gains):.2f}{share}" if gains else "-"


def print_table(records: list[Record], rival: str) -> None:
    compared = [record for record in records if rival in record["gain_over"]]
    if not compared:
        return
    teams = sorted({record["ranks"] for record in records})
    print(f"\nSimulated gain over {rival}: geometric mean (cells compared/all)\n")
    print("| collective |", *(f"{ranks} ranks |" for ranks in teams), "all |")
    print("| --- |" + " --- |" * (len(teams) + 1))
    for name in (*COLLECTIVES, "all"):
        row = [record for record in records if name in (record["collective"], "all")]
        columns = [[record for record in row if record["ranks"] == ranks] for ranks in teams]
        print(f"| {name} |", *(f"{summary(column, rival)} |" for column in (*columns, row)))
    print("\nThe least gains:")
    for record in sorted(compared, key=lambda record: record["gain_over"][rival])[:5]:
        call = "{collective} of {bytes} bytes on {ranks} ranks".format(**record)
        print(f"  {record['gain_over'][rival]:.3f}  {call}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", choices=GRIDS)
    parser.add_argument("--sim", required=True, help="the path of mv2_sim, with mv2_info beside it")
    parser.add_argument("--cache", required=True, help="a directory for its results")
    parser.add_argument("--rules", default="default", help="a file in place of the default rules")
    parser.add_argument("--ranks", type=int, nargs="+", help="only these of the grid's")
    parser.add_argument("--selectors", action="store_true", help="run SimGrid's too")
    parser.add_argument("--all", action="store_true", help="even those too costly on fewer ranks")
    parser.add_argument("--limit", type=int, default=600, help="seconds for one simulation")
    parser.add_argument("--selector-limit", type=int, default=600, help="for one of SimGrid's")
    parser.add_argument("--json", type=Path, help="write all times here, for mv2_plot")
    options = parser.parse_args()
    if not os.access(options.sim, os.X_OK):
        parser.error(f"there is no {options.sim}; it is built only where SimGrid is installed")

    grid = GRIDS[options.grid]
    cells = [cell for cell in cells_of(grid) if cell.ranks in (options.ranks or grid.ranks)]
    given_up: set[Series] = set()
    records = [measure(options, cell, given_up) for cell in cells]
    print_table(records, "stampede")
    print_table(records, BEST)
    if options.json:
        data = {"platform": grid.platform, "simulated": True, "cells": records}
        options.json.write_text(json.dumps(data) + "\n")


if __name__ == "__main__":
    main()
