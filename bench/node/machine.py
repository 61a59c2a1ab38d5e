"""The cores that the benchmark runs on."""

import os
import platform
import re
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

NAP_SECONDS = 0.005


def cores() -> list[int]:
    """One CPU of each core that this process may use."""
    first_of_siblings: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        first_of_siblings.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(first_of_siblings.values())


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def keep_awake(cpu: int, parent: int) -> None:
    os.sched_setaffinity(0, {cpu})
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    while os.getppid() == parent:
        sum(range(100_000))


@dataclass(frozen=True)
class Awake:
    loops: list[int]

    def nap(self) -> None:
        """Lets the cores idle for a moment, after which the host may put them elsewhere."""
        try:
            for pid in self.loops:
                os.kill(pid, signal.SIGSTOP)
            time.sleep(NAP_SECONDS)
        finally:
            for pid in self.loops:
                os.kill(pid, signal.SIGCONT)


@contextmanager
def kept_awake(cpus: list[int]) -> Iterator[Awake]:
    """A host moves a virtual machine's cores when they idle, so these get work of no priority."""
    fork = get_context("fork")
    loops = [fork.Process(target=keep_awake, args=(cpu, os.getpid()), daemon=True) for cpu in cpus]
    for loop in loops:
        loop.start()
    try:
        yield Awake([loop.pid for loop in loops if loop.pid])
    finally:
        for loop in loops:
            loop.kill()
            loop.join()
