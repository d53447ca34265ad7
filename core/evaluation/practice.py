"""How signed assessments turned out: the predictions as they were shown, and the clinicians' decisions."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

from msgspec import Struct

from core.evaluation.exhibit import CLIENTS, COUNTS, MEASURES, Heading, ResultTable, Value, record
from core.evaluation.tables import FEWEST
from core.numbers import counted, percent
from core.stats.confusion import Confusion
from core.stats.intervals import proportion

_ASSESSMENTS = Heading("Assessments", "assessments", CLIENTS.style)
_DECISIONS = {True: "Referred", False: "Did not refer", None: "Deferred"}
_CALLS = {True: "More likely to do well", False: "Less likely to do well", None: "No estimate"}


class Signed(NamedTuple):
    cap: bool
    call: bool | None  # of the similar clients; None where there was no estimate
    referred: bool | None  # None where the decision was deferred
    outcome: bool | None
    early: bool  # the outcome is known, but the follow-up window is still open


class Practice(Struct, frozen=True):
    """Each kind of signed assessment, and how many there are of it."""

    kinds: tuple[tuple[Signed, int], ...] = ()

    def adding(self, signed: Iterable[Signed]) -> "Practice":
        return Practice(tuple((Counter(dict(self.kinds)) + Counter(signed)).items()))

    def where(self, keep: Callable[[Signed], object]) -> "Practice":
        return Practice(tuple((kind, count) for kind, count in self.kinds if keep(kind)))

    @property
    def size(self) -> int:
        return sum(count for _, count in self.kinds)

    @property
    def known(self) -> "Practice":
        return self.where(lambda kind: kind.outcome is not None)

    def confusion(self, call: Callable[[Signed], bool | None]) -> Confusion:
        """Those without a call, or without an outcome, are in no cell."""
        cells: Counter[tuple[bool | None, bool | None]] = Counter()
        for kind, count in self.kinds:
            cells[call(kind), kind.outcome] += count
        return Confusion(cells[True, True], cells[True, False], cells[False, True], cells[False, False])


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


def practice_record(practice: Practice, rule: str) -> ResultTable:
    calls: dict[str, Callable[[Signed], bool | None]] = {
        f"{rule}, as shown": lambda kind: kind.cap,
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


def practice_decisions(practice: Practice) -> ResultTable:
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
        Heading("Did well", "did_well", percent, interval=True),
    ]
    return ResultTable("Predictions against decisions", headings, rows)
