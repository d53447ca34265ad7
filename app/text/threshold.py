"""What a threshold means for 100 clients. It is said wherever one is shown."""

from typing import NamedTuple

from app.text.instrument import do_well, refers
from core.instruments.instrument import Instrument
from core.stats.confusion import Confusion


class Hundred(NamedTuple):
    """A confusion matrix in whole clients, who add up to 100."""

    found: int
    missed: int
    needless: int  # called positive, but did not meet the outcome
    rest: int

    @classmethod
    def of(cls, counts: Confusion) -> "Hundred":
        found, met, called = (
            round(100 * n / counts.total) for n in (counts.tp, counts.positives, counts.called)
        )
        needless = min(called - found, 100 - met)
        return cls(found, met - found, needless, 100 - met - needless)

    @property
    def called(self) -> int:
        return self.found + self.needless

    @property
    def met(self) -> int:
        return self.found + self.missed


def per_hundred(instrument: Instrument, counts: Confusion) -> str:
    """To follow any mention of a threshold."""
    clients = Hundred.of(counts)
    return (
        f"It {refers(instrument)} {clients.called} in 100 clients. Of the {clients.met} in 100 who would"
        f" {do_well(instrument)}, {clients.found} are found and {clients.missed} missed."
    )


def in_brief(instrument: Instrument, counts: Confusion) -> str:
    """The same, for a cell or a plot."""
    clients = Hundred.of(counts)
    return f"{refers(instrument)} {clients.called} in 100: {clients.found} found, {clients.missed} missed"
