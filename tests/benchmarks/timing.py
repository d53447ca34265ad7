"""What the benchmarks share. Each is a module whose `measure(folder)` yields Results."""

import gc
import os
import re
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# On a busy machine, a process's CPU time says more than the clock.
_BY_CPU = "REHABLENS_BENCHMARK_CPU" in os.environ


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


class Ran(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    output: bytes


def _children_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_process(command, **environment):
    """Linux only. The peak is read from the process itself, since `wait4` would count its parent's too."""
    clock = _children_time if _BY_CPU else time.perf_counter
    start, peak = clock(), 0
    with (
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as notes,
        subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=notes, env=os.environ | environment
        ) as process,
    ):
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.01)
        seconds = clock() - start
        output.seek(0)
        notes.seek(0)
        assert process.returncode == 0, f"{command}\n{notes.read().decode()}"
        return Ran(seconds, peak * 1024 / 1e6, output.read())
