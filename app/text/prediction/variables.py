"""An item, the age or the score, and their levels, in the instrument's own words."""

from collections.abc import Sequence

from app.text.instruments.items import answers_that_are
from app.text.phrases import listed
from core.columns import UNKNOWN
from core.instruments.instrument import Instrument
from core.numbers import plain
from core.prediction.methods.learned import Trait
from core.prediction.points.variables import Variable


def variable_label(instrument: Instrument, variable: Variable) -> str:
    if variable.item != UNKNOWN:
        return instrument.predictors[variable.item].label
    return instrument.scale.label if variable.kind == "score" and instrument.scale else "Age"


def level_label(instrument: Instrument, variable: Variable, level: int) -> str:
    if level == variable.spare:
        return "Not known" if variable.item == UNKNOWN else "Skipped"
    if variable.starts:
        return _span(variable, level, level)
    item = instrument.predictors[variable.item]
    return (
        answers_that_are(item, bool(level))
        if variable.kind == "present"
        else item.meaning(variable.codes[level])
    )


def at_levels(instrument: Instrument, variable: Variable, levels: Sequence[int]) -> str:
    """Such as "Bathing: Limited help or Extensive help". A number's levels are in order."""
    values = [level for level in levels if level != variable.spare]
    if variable.starts and values:
        runs = zip(
            (n for n in values if n - 1 not in values),
            (n for n in values if n + 1 not in values),
            strict=True,
        )
        words = [_span(variable, low, high) for low, high in runs]
    elif len(values) > 3 and values[-1] - values[0] == len(values) - 1:
        words = [" to ".join(level_label(instrument, variable, end) for end in (values[0], values[-1]))]
    else:
        words = [level_label(instrument, variable, level) for level in values or levels]
    return f"{variable_label(instrument, variable)}: {listed(words, 'or')}"


def trait(instrument: Instrument, found: Trait) -> str:
    return at_levels(instrument, found.variable, found.levels)


def _span(variable: Variable, low: int, high: int) -> str:
    starts = variable.starts
    if high + 1 == len(starts):
        return f"{plain(starts[low])} or more"
    if not low:
        return f"under {plain(starts[high + 1])}"
    if variable.item != UNKNOWN:
        return f"{plain(starts[low])} to under {plain(starts[high + 1])}"
    first, last = plain(starts[low]), plain(starts[high + 1] - 1)  # ages and scores are whole
    return first if first == last else f"{first} to {last}"
