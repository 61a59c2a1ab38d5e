#!/usr/bin/env python3
"""Fails if ctest has skipped anything that the list does not explain.

Usage: skips.py JUNIT_FILE [LIST]. The list is by default skips.txt, beside this script."""

import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

USUAL_LIST = Path(__file__).with_name("skips.txt")


class Excuse(NamedTuple):
    tests: str
    lack: str
    reason: str


def read_excuses(path: Path) -> list[Excuse]:
    excuses = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.strip() and not line.startswith("#"):
            columns = [column.strip() for column in line.split("|")]
            if len(columns) != len(Excuse._fields) or not all(columns):
                raise ValueError(f"{path}:{number}: expected 'tests | what they lack | reason'")
            excuses.append(Excuse(*columns))
    return excuses


def lacks_of(test: ElementTree.Element) -> list[str]:
    """A program may skip several cases, each for another cause."""
    lines = test.findtext("system-out", "").splitlines()
    lacks = [line.partition("skipped: ")[2] for line in lines if "skipped: " in line]
    return list(dict.fromkeys(lacks)) or ["it does not say why"]


def main(results: Path, listed: Path = USUAL_LIST) -> int:
    excuses = read_excuses(listed)
    tests = list(ElementTree.parse(results).iter("testcase"))
    if not tests:
        raise ValueError(f"{results} has no tests")
    skipped = [test for test in tests if test.get("status") not in ("run", "fail")]
    unexplained = 0
    for test in skipped:
        name = test.get("name", "")
        for lack in lacks_of(test):
            reasons = [e.reason for e in excuses if fnmatchcase(name, e.tests) and e.lack in lack]
            print(f"{name}: {lack}: {reasons[0] if reasons else f'NOT EXPLAINED in {listed}'}")
            unexplained += not reasons
    print(f"{len(tests)} tests, {len(skipped)} skipped, {unexplained} skips unexplained")
    return 1 if unexplained else 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        sys.exit(main(*map(Path, sys.argv[1:])))
    except (OSError, ValueError, ElementTree.ParseError) as error:
        sys.exit(f"skips.py: {error}")
