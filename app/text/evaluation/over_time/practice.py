"""How signed assessments turned out."""

from collections import Counter
from collections.abc import Callable
from itertools import product

from app.text.evaluation.terms import COUNTS, MEASURES, OfInstrument, label, outcome, record
from app.text.table import COUNT, PERCENT, Heading, ResultTable, Value
from core.evaluation.practice import Practice, Signed
from core.evaluation.tables import FEWEST
from core.numbers import counted
from core.prediction.methods.paper import CAP
from core.stats.intervals import proportion

WAITING = (
    "Once a reassessment or a discharge decides an outcome, this page shows how the predictions and the"
    " clinicians' own decisions turned out."
)
_ASSESSMENTS = Heading("Assessments", "assessments", COUNT)
_DECISIONS = {True: "Referred", False: "Did not refer", None: "Deferred"}
_CALLS = {True: "At or above the threshold", False: "Below the threshold", None: "No estimate"}


def practice_summary(practice: Practice) -> str:
    known = practice.known
    if not practice.size:
        return "No assessment has been signed here yet."
    text = f"The outcome is known for {known.size:,} of {counted(practice.size, 'signed assessment')}."
    counts = practice.confusion(lambda kind: kind.cap)
    if known.size and min(counts.positives, counts.negatives) < FEWEST:
        text += f" That is too few to judge by: it takes at least {FEWEST} of each outcome."
    if early := known.where(lambda kind: kind.early).size:
        text += (
            f" For {early:,} of these the follow-up window is still open. Discharges and deaths are known"
            " sooner than other outcomes, so such early figures are skewed."
        )
    return text


def practice_record(subject: OfInstrument, practice: Practice) -> ResultTable:
    calls: dict[str, Callable[[Signed], bool | None]] = {
        f"{label(subject, CAP.name)}, as shown": lambda kind: kind.cap,
        "Similar clients, as shown": lambda kind: kind.call,
        "Clinician's decision": lambda kind: kind.referred,
    }
    found = {name: practice.confusion(call) for name, call in calls.items()}
    rows: list[list[Value]] = [[name, counts.total, *record(counts)] for name, counts in found.items()]
    headings = [Heading("Call", "call"), _ASSESSMENTS, *COUNTS, *MEASURES]
    note = (
        "A referral counts as a positive call, and a deferred decision as none. A referral can itself change"
        " the outcome, so the clinicians' row is not a fair contest. A client can count more than once."
    )
    return ResultTable("How signed assessments turned out", headings, rows, note)


def practice_decisions(subject: OfInstrument, practice: Practice) -> ResultTable:
    outcomes: Counter[tuple[bool | None, ...]] = Counter()
    for kind, count in practice.kinds:
        outcomes[kind.call, kind.referred, kind.outcome] += count
    rows: list[list[Value]] = []
    for call, decision in product(_CALLS, _DECISIONS):
        well = outcomes[call, decision, True]
        if size := well + outcomes[call, decision, False]:
            rows.append([_CALLS[call], _DECISIONS[decision], size, proportion(well, size)])
    headings = [
        Heading("Similar clients said", "call"),
        Heading("The clinician", "decision"),
        _ASSESSMENTS,
        Heading(outcome(subject), "did_well", PERCENT, interval=True),
    ]
    return ResultTable("Predictions against decisions", headings, rows)
