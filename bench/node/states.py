"""Tells apart the places where a virtual machine's host puts its cores."""

import statistics
from dataclasses import dataclass, field

# Enough probes to know a state's distance, and few enough to take their median at each probe.
PROBES_KEPT = 255


def apart(one: float, other: float) -> float:
    return max(one, other) / min(one, other)


@dataclass(eq=False)
class State:
    """A placement, known by the microseconds that a cache line takes from one core to the other."""

    distances: list[float] = field(default_factory=list)

    def distance(self) -> float:
        return statistics.median(self.distances)


@dataclass
class States:
    jump: float
    seen: list[State] = field(default_factory=list)

    def near(self, distance: float) -> State | None:
        close = [state for state in self.seen if apart(state.distance(), distance) <= self.jump]
        return min(close, key=lambda state: apart(state.distance(), distance), default=None)

    def of(self, distance: float) -> State:
        """Counts a probe towards the nearest state, or towards a new one if none is near."""
        state = self.near(distance)
        if state is None:
            self.seen.append(state := State())
        if len(state.distances) < PROBES_KEPT:
            state.distances.append(distance)
        return state
