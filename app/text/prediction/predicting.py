"""What `predict` says beside its table."""

from app.text.instruments.names import did_well
from app.text.outcomes import LEFT_OUT
from app.text.phrases import tallied
from app.text.prediction.methods import method_label
from app.text.threshold import per_hundred
from core.files.predicting import Predicted
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.methods.base import Method


def notes(instrument: Instrument, method: Method, k: int, found: Predicted) -> list[str]:
    census = found.census
    cases = counted(census.cases, "client")
    said = [
        f"Left out of the reference, {LEFT_OUT[why]}: {counted(n, 'client')}."
        for why, n in census.left_out.items()
    ]
    if found.threshold is None:
        said.append(
            f"No estimates: the reference has {cases} with a complete assessment and a known outcome, and"
            f" K = {k} needs {k - census.cases:,} more."
        )
    else:
        said.append(
            f"{method_label(method.name)} from {cases}, of whom {percent(census.positive / census.cases, 2)}"
            f" {did_well(instrument)}. The threshold is {percent(found.threshold, 2)}."
        )
    if found.record and census.cases > k:
        said.append(
            f"Tried on {counted(found.record.total, 'client')} of the reference:"
            f" {per_hundred(instrument, found.record)}"
        )
    partial = "a provisional estimate at most and no call" if method.voting else "no estimate and no call"
    counts = {
        "Rows whose client is in the reference, and does not vote": found.own,
        "Rows left with too few voters without their own": found.too_few,
        f"Rows with unanswered items, which get {partial}": found.incomplete,
        "Rows without an age, which are predicted from their answers alone": found.ageless,
    }
    said += tallied(counts)
    if found.forecast:
        said.append("The expected score and its 80% band are of the similar clients who were reassessed.")
    if found.synthetic:
        said.append("These predictions rest on synthetic data, and say nothing about any real client.")
    return said
