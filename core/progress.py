from collections.abc import Callable, Iterator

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
