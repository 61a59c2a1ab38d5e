#!/usr/bin/env python3
"""Times mv2 beside the packaged MPI libraries in one node: the program behind `make bench`."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import machine
import options
import plot
import programs
import report
from contenders import OTHER_MPIS, Contender, OpenMpi, other_mpi
from results import (
    FLOOR,
    MANY_PENDING,
    MV2,
    PENDING,
    TWIN,
    TWINNED,
    BenchError,
    Results,
    cells_of,
)
from rounds import run_rounds

# The floor is the cost of moving bytes, which says little about smaller calls.
MIN_FLOOR_BYTES = 512


def conditions(args: Namespace, cores: list[int]) -> str:
    parts = [f"{args.ranks} ranks on {len(cores)} cores of {machine.processor()}"]
    parts += [f"loops of {args.loop} calls"] if args.loop > 1 else []
    parts += ["unaligned"] if args.unaligned else []
    return ", ".join(parts + [f"{name}={value}" for name, value in args.env])


def workload_words(args: Namespace) -> list[str]:
    return [str(cell) for cell in cells_of(args.colls, args.bytes)]


def require_served(args: Namespace, open_mpi: OpenMpi, work: Path) -> None:
    if not (args.prefix / "lib/openmpi/mca_coll_mv2.so").exists():
        raise BenchError(f"mv2 is not installed in {args.prefix}; run `make install`")
    served = programs.compile_served(work / "served", args.prefix)
    flags = ["-u"] if args.unaligned else []
    open_mpi.mv2(dict(args.env)).running(served, *flags, *workload_words(args)).run()
    print("mv2 serves every cell", flush=True)


def line_up(args: Namespace, open_mpi: OpenMpi, work: Path) -> list[Contender]:
    """The peers and then mv2. A crowded node leaves out those that never give up their core."""
    words = ["-c"] * open_mpi.crowded + ["-u"] * args.unaligned
    words += ["-l", str(args.loop), str(work / "board"), *workload_words(args)]
    timer = programs.compile_timer(work / "open-mpi", args.prefix)
    peers = [peer.running(timer, *words) for peer in open_mpi.peers()]
    for name in () if open_mpi.crowded else OTHER_MPIS:
        prefix = args.peers / name if args.peers else programs.install_peer(name, args.install_in)
        own_timer = programs.compile_timer(work / name, prefix)
        peers.append(other_mpi(name, prefix, args.ranks).running(own_timer, *words))
    words += [str(MANY_PENDING)] if PENDING in args.colls else []
    return [*peers, open_mpi.mv2(dict(args.env)).running(timer, *words)]


def controls(args: Namespace, contenders: list[Contender], probe: Contender) -> list[Contender]:
    """One peer again, for the noise; and the floor, where bcast does just what it does."""
    twin = next(replace(peer, name=TWIN) for peer in contenders if peer.name == TWINNED)
    if args.ranks > 2 or args.loop > 1 or args.unaligned or "bcast" not in args.colls:
        return [twin]
    return [
        twin,
        probe.running(*(str(size) for size in args.bytes if size >= MIN_FLOOR_BYTES)),
    ]


def measure(args: Namespace, work: Path) -> Results:
    cores = machine.cores()
    if len(cores) < 2:
        raise BenchError("the benchmark needs two cores")
    open_mpi = OpenMpi(args.prefix, args.ranks, crowded=args.ranks > len(cores))
    require_served(args, open_mpi, work)
    contenders = line_up(args, open_mpi, work)
    probe = Contender(FLOOR, [programs.compile_floor(work / "floor"), *map(str, cores[:2])])

    peers = [contender.name for contender in contenders if contender.name != MV2]
    results = Results(conditions(args, cores), args.colls, args.bytes, peers)
    contenders += controls(args, contenders, probe)
    with machine.kept_awake(cores[: args.ranks]):
        run_rounds(contenders, probe, args.rounds, args.jump, results)
    return results


def load(path: Path) -> Results:
    try:
        return Results.load(path)
    except (ValueError, TypeError, RecursionError) as error:
        raise BenchError(f"{path} was not written by --save: {error}") from error


def main() -> None:
    args = options.parse()
    with tempfile.TemporaryDirectory() as work:
        results = load(args.load) if args.load else measure(args, Path(work))
    if args.save:
        results.save(args.save)
    print("", *report.full_table(results), "", *report.summary(results), sep="\n")
    if args.markdown:
        args.markdown.write_text("\n".join(report.markdown(results)) + "\n")
    if args.plot:
        plot.draw(results, args.plot)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f"bench: {failure}")
