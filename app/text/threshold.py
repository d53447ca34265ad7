"""What a threshold means for 100 clients. It is said wherever one is shown."""

from app.text.instruments.names import do_well, refers
from core.instruments.instrument import Instrument
from core.stats.confusion import Confusion, Hundred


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


def in_figures(counts: Confusion) -> str:
    """Under a heading that says what they are: called, found and missed."""
    clients = Hundred.of(counts)
    return f"{clients.called} · {clients.found} · {clients.missed}"


def measured_on(counts: Confusion, cases: int) -> str:
    """How many of a reference's cases its accuracy was measured on."""
    return f"{counts.total:,} of {cases:,}" if counts.total < cases else f"all {counts.total:,}"
