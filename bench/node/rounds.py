"""Lets the contenders take turns in each cell, and sorts their times by the state of the cores.

A turn is a time from every contender for one cell, all taken in one state. Every loop here is
bounded by a count or by the patience, whatever the cores do.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from time import monotonic
from typing import Protocol

from results import BenchError, Cell, Results
from states import State, States

# A turn is given up after so many timings for each contender.
TRIES = 3
EXTRA_ROUNDS = 3

Turn = dict[str, dict[str, float]]


class Stage(Protocol):
    def new_jobs(self) -> AbstractContextManager[None]: ...

    def entrants(self, cell: Cell) -> list[str]: ...

    def measure(self, name: str, cell: Cell) -> dict[str, float]:
        """The times by cell. If there are none, the name is no longer among the entrants."""

    def distance(self) -> float: ...

    def let_cores_move(self) -> None: ...


@dataclass
class Rounds:
    stage: Stage
    cells: list[Cell]
    states: States
    # The seconds left for all that the cores' moves add: repeats, waits and extra rounds.
    patience: float
    asked_distance: float | None = None
    clock: Callable[[], float] = monotonic
    turns: dict[tuple[Cell, State], list[Turn]] = field(default_factory=dict)
    timings: int = 0
    during_moves: int = 0

    def probe(self) -> State:
        return self.states.of(self.stage.distance())

    def turn_counts(self) -> Counter[State]:
        return Counter(state for (_, state), turns in self.turns.items() for _ in turns)

    def main_state(self) -> State | None:
        """The one that was asked for, if it has a turn, or else the one that has most."""
        counts = self.turn_counts()
        asked = self.states.near(self.asked_distance) if self.asked_distance else None
        return asked if asked in counts else max(counts, key=lambda s: counts[s], default=None)

    def await_state(self, state: State, distance: float | None) -> State:
        """Returns the state that the cores are in when they are that far apart, or time is up."""
        while distance and self.patience > 0 and state is not self.states.near(distance):
            start = self.clock()
            self.stage.let_cores_move()
            state = self.probe()
            self.patience -= self.clock() - start
        return state

    def take_turn(self, cell: Cell, first: int, distance: float | None) -> None:
        """When the cores move, goes on with the contenders that lack a time in the new state."""
        names = self.stage.entrants(cell)
        names = names[first % len(names) :] + names[: first % len(names)]
        has_turn = any((cell, state) in self.turns for state in self.states.seen)
        begun: dict[State, Turn] = {}
        state = self.probe()
        for timing in range(TRIES * len(names)):
            is_repeat = timing >= len(names)
            if is_repeat and has_turn and self.patience <= 0:
                return
            before = self.await_state(state, distance)
            turn = begun.setdefault(before, {})
            name = next(name for name in names if name not in turn)
            start = self.clock()
            times = self.stage.measure(name, cell)
            state = self.probe()
            self.patience -= (self.clock() - start) * is_repeat
            self.timings += bool(times)
            if not times:
                names.remove(name)
            elif state is before:
                turn[name] = times
            else:
                self.during_moves += 1
            for taken_in, taken in begun.items():
                if all(name in taken for name in names):
                    self.turns.setdefault((cell, taken_in), []).append(taken)
                    return

    def make_up(self, enough: int, first: int) -> bool:
        """An extra round, of the cells that have too few turns in the main state, if any do."""
        main = self.main_state()
        held = {cell: len(self.turns.get((cell, main), [])) if main else 0 for cell in self.cells}
        short = sorted((cell for cell in held if held[cell] < enough), key=lambda cell: held[cell])
        if not short or self.patience <= 0:
            return False
        print(f"an extra round for {len(short)} cells, as the cores moved", flush=True)
        deadline = self.clock() + self.patience
        with self.stage.new_jobs():
            for cell in short:
                self.patience = deadline - self.clock()
                if self.patience > 0:
                    self.take_turn(cell, first, main.distance() if main else None)
        self.patience = deadline - self.clock()
        return True

    def run(self, rounds: int) -> None:
        for number in range(rounds):
            earlier, start = self.turn_counts(), self.clock()
            with self.stage.new_jobs():
                for cell in self.cells:
                    self.take_turn(cell, number, self.asked_distance)
            seen = turns_text(self.turn_counts() - earlier)
            print(
                f"round {number + 1} of {rounds}, {self.clock() - start:.0f} s: {seen}", flush=True
            )
        for number in range(rounds, rounds + EXTRA_ROUNDS):
            if not self.make_up((rounds + 1) // 2, number):
                break

    def record(self, results: Results) -> None:
        """Gives each cell its turns of one state: the main one, if it has any there."""
        main = self.main_state()
        if main is None:
            raise BenchError("the cores moved during every turn: the machine is too unsteady")
        used = 0
        for cell in self.cells:
            held = {state: turns for (of, state), turns in self.turns.items() if of == cell}
            if not held:
                results.unmeasured.append(str(cell))
                continue
            state = main if main in held else max(held, key=lambda s: len(held[s]))
            if state is not main:
                results.elsewhere[str(cell)] = state.distance()
            for turn in held[state]:
                used += len(turn)
                for name, times in turn.items():
                    results.add(name, times)
        results.distance = main.distance()
        results.notes.append(f"seen: {turns_text(self.turn_counts())}")
        results.notes.append(
            f"thrown away, of {self.timings} timings: {self.during_moves} during which the cores "
            f"moved, and {self.timings - self.during_moves - used} from another state than their "
            "cell's or from an unfinished turn"
        )
        if self.asked_distance and main is not self.states.near(self.asked_distance):
            results.notes.append(f"no turn was taken at the {self.asked_distance} us asked for")


def turns_text(counts: Counter[State]) -> str:
    parts = [f"{count} turns at {state.distance():.2f} us" for state, count in counts.most_common()]
    return ", ".join(parts) or "no whole turn"
