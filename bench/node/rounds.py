"""Lets the contenders take turns, and discards the rounds in which the cores moved."""

import statistics

from contenders import Contender
from results import BenchError, Results, parse_times

TRIES = 12


def distance(probe: Contender) -> float:
    """The microseconds that a cache line takes from one core to the other."""
    return parse_times(probe.run())["flag:0"]


def try_round(
    order: list[Contender], probe: Contender, jump: float, results: Results
) -> float | None:
    """Adds a round to the results and returns the cores' distance, unless that jumped."""
    distances = [distance(probe)]
    outputs = {}
    for contender in order:
        outputs[contender.name] = contender.run()
        distances.append(distance(probe))
        if max(distances) > jump * min(distances):
            return None
    for name, output in outputs.items():
        results.add(name, parse_times(output))
    return statistics.median(distances)


def steady_round(order: list[Contender], probe: Contender, jump: float, results: Results) -> float:
    for _ in range(TRIES):
        if (steady := try_round(order, probe, jump, results)) is not None:
            return steady
        print("the cores moved; starting the round again", flush=True)
    raise BenchError(f"the cores moved in each of {TRIES} tries: the machine is too unsteady")


def run_rounds(
    contenders: list[Contender],
    probe: Contender,
    rounds: int,
    jump: float,
    results: Results,
) -> None:
    for turn in range(rounds):
        first = turn % len(contenders)
        steady = steady_round(contenders[first:] + contenders[:first], probe, jump, results)
        print(
            f"round {turn + 1} of {rounds}: a cache line takes {steady:.2f} us",
            flush=True,
        )
