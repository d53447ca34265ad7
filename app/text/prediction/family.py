"""The page for the client and their family, in plain words."""

from fractions import Fraction

from app.text.instruments.names import is_recovery, outcome_name
from app.text.prediction.forecast import MOST_ACTIVITIES, Share, horizon, shares
from core.instruments.instrument import Instrument
from core.numbers import counted
from core.prediction.outlook import Forecast
from core.prediction.result import Similar

TITLE = "How people like you have done"
NO_ESTIMATE = "There is no estimate for this assessment, so there is no page for the client and family."
PEOPLE, SCORE, ACTIVITIES = "Out of 100 people like you", "Your score", "What most often got better"
MOST_PEOPLE = "About 8 in 10 people"
RECOVERED = (
    "Your score is already the best that it can be. People with that score cannot improve on it, so few of"
    " them count as having done well here. That is not bad news."
)
LIMITS_HEADING = "What this does not mean"
LIMITS = (
    "It is not a promise. Nobody can tell which of the 100 people you will be like.",
    "It does not show what therapy would do for you. We did not look at what therapy these people had.",
    "It rests on this one assessment. It does not know your goals or your home.",
    "It does not decide your care. You, your family and your clinician decide that together.",
)
QUESTIONS_HEADING = "You may want to ask"
QUESTIONS = (
    "What would I most like to do again? What could help me get there? When will we look at this again?"
)


def introduction(similar: Similar) -> str:
    return (
        f"We looked at {counted(similar.voters, 'past client')} whose answers were most like yours,"
        " and at what happened to them afterwards."
    )


def hundred(instrument: Instrument, similar: Similar) -> list[Share]:
    """The shares as whole people. The positive ones add up to the estimate, rounded."""
    found, positive = shares(instrument, similar), _of_hundred(similar)
    people: list[Share] = []
    for side, seats in ((True, positive), (False, 100 - positive)):
        group = [each for each in found if each.positive == side]
        total = sum(each.voters for each in group)
        whole = [seats * each.voters // total for each in group]
        by_remainder = sorted(range(len(group)), key=lambda n: -(seats * group[n].voters % total))
        for place in by_remainder[: seats - sum(whole)]:
            whole[place] += 1
        people += (each._replace(voters=count) for each, count in zip(group, whole, strict=True))
    return people


def key(share: Share) -> str:
    return f"{share.label}: {share.voters or 'fewer than 1'}"


def headline(instrument: Instrument, similar: Similar) -> str:
    people = _of_hundred(similar)
    if is_recovery(instrument):
        return f"About {people} did well, and {100 - people} did not."
    return f"{outcome_name(instrument)}: about {people}."


def meaning(instrument: Instrument) -> str:
    label = instrument.outcome.label
    said = f"Doing well here means: {label}." if is_recovery(instrument) else f"This counts: {label}."
    return f"{said} ADL stands for activities of daily living." if "ADL" in label else said


def score(instrument: Instrument, similar: Similar, forecast: Forecast) -> list[str]:
    scale = instrument.scale
    assert scale
    low, high = instrument.score_range(scale)
    spread = (
        f"{forecast.low}" if forecast.low == forecast.high else f"between {forecast.low} and {forecast.high}"
    )
    whose = f"This comes only from the {forecast.reassessed:,} people who were assessed again."
    if forecast.reassessed < similar.voters:
        whose += " Most who left our care or died are not in it."
    return [
        f"Your score today is {forecast.score}, on a scale from {low} to {high} ({scale.label})."
        f" A {scale.better} score is better.",
        f"Going by people like you, it may be around {forecast.expected:.0f} in {horizon(instrument)}."
        f" For about 8 in 10 it would be {spread}.",
        whose,
    ]


def activities(instrument: Instrument, forecast: Forecast) -> list[str]:
    def of_ten(better: int, limited: int) -> str:
        return f"about {tenths} in 10" if (tenths := round(10 * better / limited)) else "fewer than 1 in 10"

    return [
        f"{instrument.item(each.item).label}: {of_ten(each.better, each.limited)} of those limited in it"
        for each in forecast.regained[:MOST_ACTIVITIES]
    ]


def _of_hundred(similar: Similar) -> int:
    """A half goes up, as it does in the percentage that the clinician sees."""
    return int(100 * similar.share + Fraction(1, 2))
