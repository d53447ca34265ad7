from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock

# Long work calls this with the share done, 0 to 1. The callback may raise CancelledError.
Progress = Callable[[float], None]


def quiet(share: float) -> None:
    """The progress callback of a caller that is not watching."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one step, which covers `start` to `end` of the whole."""
    return lambda share: progress(start + (end - start) * share)


def steps(progress: Progress, count: int) -> Iterator[Progress]:
    """A callback for each of `count` equal steps. Each reports its start, and so can be cancelled there."""
    for done in range(count):
        progress(done / count)
        yield part(progress, done / count, (done + 1) / count)


def side_by_side(progress: Progress, count: int) -> list[Progress]:
    """A callback for each of `count` equal pieces of work that run at once."""
    done, turn = [0.0] * count, Lock()

    def report(number: int, share: float) -> None:
        with turn:  # or an older total could arrive last
            done[number] = share
            progress(sum(done) / count)

    return [partial(report, number) for number in range(count)]
