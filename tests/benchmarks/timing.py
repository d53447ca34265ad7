"""What the benchmarks share. Each is a module whose `measure(folder)` yields Results."""

import gc
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    at_least: float | None = None  # the target for peer / ours
    at_most: float | None = None  # the target for ours
    unit: str = "s"

    @property
    def met(self):
        """None where there is no target."""
        if self.at_least is not None:
            return self.peer / self.ours >= self.at_least
        return None if self.at_most is None else self.ours <= self.at_most


def best_of(work, repeats=5, budget=10):
    """The shortest of several runs, in seconds. Slow work is repeated only while the budget lasts."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        gc.collect()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
