"""What became of the voters, and the score to expect."""

from typing import NamedTuple

from app.text.instruments.names import positive_tone
from app.text.outcomes import outcome_label
from app.text.table import COUNT, WHOLE_PERCENT, Heading, ResultTable, Tone
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.forecast import FEWEST_REASSESSED
from core.prediction.outlook import Fate, Forecast
from core.prediction.result import Similar
from core.records.outcomes import Reason

MOST_ACTIVITIES = 3
NOW, EXPECTED, BAND = "Now", "Expected", "80% band"
REASSESSED_BAND = "80% of similar clients, if reassessed"
REGAINED = "What most often came back"
REGAINED_OF = "Of the reassessed clients who were limited in it, as this client is."
_TONES: dict[Reason, Tone] = {
    Reason.WORSE: "bad",
    Reason.HOME: "accent",
    Reason.LONG_TERM_CARE: "second",
    Reason.DIED: "third",
    Reason.OTHER: "fourth",
}


class Share(NamedTuple):
    """The voters who fared alike."""

    label: str
    voters: int
    positive: bool
    tone: Tone


def shares(instrument: Instrument, similar: Similar) -> list[Share]:
    # A result signed in the first release kept only how many did well.
    fates = similar.fates or (
        Fate(Reason.GIVEN, True, similar.positive),
        Fate(Reason.GIVEN, False, similar.voters - similar.positive),
    )
    return [
        Share(
            outcome_label(instrument, fate.outcome, fate.reason),
            fate.voters,
            fate.outcome,
            _TONES.get(Reason(fate.reason), positive_tone(instrument) if fate.outcome else "muted"),
        )
        for fate in fates
        if fate.voters
    ]


def shares_line(instrument: Instrument, similar: Similar) -> str:
    parts = (
        f"{each.label} {percent(each.voters / similar.voters, 0)}" for each in shares(instrument, similar)
    )
    return f"Of all {similar.voters:,}: {', '.join(parts)}."


def shares_table(instrument: Instrument, similar: Similar) -> ResultTable:
    headings = [
        Heading("What became of them"),
        Heading("Clients", style=COUNT),
        Heading("Share", style=WHOLE_PERCENT),
    ]
    rows = [(each.label, each.voters, each.voters / similar.voters) for each in shares(instrument, similar)]
    return ResultTable("What became of the similar clients", headings, rows)


def horizon(instrument: Instrument) -> str:
    """Such as "about a year"."""
    days = instrument.outcome.follow_up.target if instrument.outcome.follow_up else 365
    if 350 <= days <= 380:
        return "about a year"
    if days >= 56:
        return f"about {round(days / 30.4)} months"
    return f"about {counted(days, 'day')}"


def expected(instrument: Instrument, forecast: Forecast) -> str:
    assert instrument.scale
    band = f"80% band {forecast.low} to {forecast.high}"
    return f"Expected in {horizon(instrument)}: {instrument.scale.label} {forecast.expected:.0f} ({band})."


def scale_name(instrument: Instrument) -> str:
    scale = instrument.scale
    assert scale
    low, high = instrument.score_range(scale)
    return f"{scale.label}, {low} to {high}; {scale.better} is better"


def whose_score(similar: Similar, forecast: Forecast) -> str:
    if forecast.reassessed == similar.voters:
        return f"The score is of those who were reassessed: all {similar.voters:,} similar clients."
    return (
        f"The score is of those who were reassessed: {forecast.reassessed:,} of the {similar.voters:,}."
        " Most who went home, entered long-term care or died have no later score."
    )


def regained(instrument: Instrument, forecast: Forecast) -> list[str]:
    return [
        f"{instrument.item(each.item).label}: better in {each.better:,} of {each.limited:,}"
        f" ({percent(each.better / each.limited, 0)})"
        for each in forecast.regained[:MOST_ACTIVITIES]
    ]


def why_no_forecast(instrument: Instrument, similar: Similar | None) -> str:
    if instrument.scale is None or instrument.outcome.follow_up is None:
        return "This instrument has no later score to forecast."
    if similar is None or similar.call is None:
        return "The expected score appears once every item is answered."
    return f"No expected score: it needs the later scores of {FEWEST_REASSESSED} similar clients."
