"""What an estimate rests on."""

from app.text.instruments.names import did_well, rule_as_measured
from app.text.prediction.methods import in_full, method_label, method_summary
from app.text.table import PERCENT, Heading, ResultTable
from app.text.threshold import in_brief, measured_on, per_hundred
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.methods.paper import CAP
from core.prediction.methods.prototypes import PROTOTYPES
from core.prediction.result import Basis

# It goes on every page that gives a client's estimate.
CAUTION = (
    "The estimate says how past clients fared, not what therapy would do. It supports a clinician's "
    "judgement and does not replace it."
)
UNMEASURED = "Its errors were not measured: there were too few cases to hold any out."


def description(instrument: Instrument, basis: Basis) -> list[str]:
    label = method_label(basis.method)
    method = label if basis.method == PROTOTYPES.name else f"{label}, K = {basis.k:,}"
    call = f"The call is positive at or above the clinic's threshold, {percent(basis.threshold, 2)}."
    if record := basis.accuracy.get(basis.method):
        call += f" {per_hundred(instrument, record)}"
        if record.total < basis.cases:
            call += f" That was measured on {measured_on(record, basis.cases)}, though any can vote."
    return [
        f"Reference {basis.number} of {basis.source}, published {basis.created.astimezone():%Y-%m-%d}: "
        f"{counted(basis.cases, 'past client')}, of whom {percent(basis.positive / basis.cases)}"
        f" {did_well(instrument)}.",
        f"The outcome: {instrument.outcome.label}.",
        f"Method: {method}. {method_summary(basis.method)} {call}",
        in_full(instrument),
    ]


def threshold_means(instrument: Instrument, basis: Basis) -> str:
    """To follow the threshold. Empty for a reference that was never measured."""
    record = basis.accuracy.get(basis.method)
    return f"which {in_brief(instrument, record)}" if record else ""


def errors(instrument: Instrument, basis: Basis) -> ResultTable | None:
    rule = rule_as_measured(instrument, basis)
    rows = [
        (rule if method == CAP.name else method_label(method), record.fp_rate, record.fn_rate)
        for method, record in basis.accuracy.items()
    ]
    rates = (
        Heading(f"False {kind} (95% interval)", style=PERCENT, interval=True)
        for kind in ("positives", "negatives")
    )
    note = (
        "False positives are the share called positive among those who did not meet the outcome; false"
        " negatives, the share missed among those who did. An outcome says what happened, not that therapy"
        " caused it."
    )
    title = "Errors measured on held-out clients"
    return ResultTable(title, [Heading("Method"), *rates], rows, note) if rows else None
