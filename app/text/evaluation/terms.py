"""The names and columns that every part of an evaluation shares."""

from typing import Protocol

from app.text.instruments import names as named
from app.text.instruments.names import outcome_name, rule_name
from app.text.phrases import listed
from app.text.prediction.methods import method_label
from app.text.sexes import SEXES
from app.text.table import COUNT, HUNDREDTHS, PERCENT, THOUSANDTHS, Heading, Named, Value
from core.evaluation.groups import AGE_BANDS, AT_BEST, NOT_RECORDED, ROOM, Grouping
from core.evaluation.intake import Mix
from core.evaluation.run import Run
from core.evaluation.study import NO_REGION
from core.evaluation.tables import POOLED, GroupResult
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.methods.paper import CAP
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate

Facts = list[tuple[str, str]]  # each a topic and what there is to say of it

GROUPINGS: dict[Grouping, str] = {
    "region": "Region",
    "sex": "Sex",
    "age": "Age band",
    "year": "Year",
    "assessor": "Assessor",
    "room": "Starting score",
}
_GROUPS = {
    POOLED: "All clients",
    NO_REGION: "(no region)",
    NOT_RECORDED: "Not recorded",
    **{f"({code})": sex for code, sex in SEXES.items() if code},
    **dict(zip(AGE_BANDS, ("Under 65", "65 to 74", "75 to 84", "85 and over"), strict=True)),
    ROOM: "Room to improve",
    AT_BEST: "Nothing to regain",
}

# The paper's four measures. Each key is a property of Confusion.
FP = Heading("FP", "fp_rate", PERCENT, interval=True)
FN = Heading("FN", "fn_rate", PERCENT, interval=True)
DLR_POS = Heading("DLR+", "dlr_pos", HUNDREDTHS, interval=True)
DLR_NEG = Heading("DLR−", "dlr_neg", HUNDREDTHS, interval=True)
MEASURES = (FP, FN, DLR_POS, DLR_NEG)
AUC = Heading("AUC", "auc", THOUSANDTHS, interval=True)
AUC_NOTE = "An AUC's interval above 0.5 is no proof of skill: the findings use a stricter test."
COUNTS = tuple(Heading(key, key, COUNT) for key in ("tp", "fp", "fn", "tn"))
CLIENTS = Heading("Clients", "clients", COUNT)
METHOD = Heading("Method", "method")
THRESHOLD = Heading("Threshold", "threshold", PERCENT)


class OfInstrument(Protocol):
    """A run, a reference or a clinic."""

    @property
    def instrument(self) -> Instrument: ...


def label(subject: OfInstrument, method: str, *, starred: bool = False) -> str:
    """A method in a heading, a legend or a row."""
    return rule_name(subject.instrument, starred=starred) if method == CAP.name else method_label(method)


def method_cell(subject: OfInstrument, method: str) -> Named:
    return Named(label(subject, method), method)


def name(subject: OfInstrument, method: str) -> str:
    """A method in a sentence."""
    return f"the {label(subject, method)}" if method == CAP.name else label(subject, method)


def did_well(subject: OfInstrument) -> str:
    return named.did_well(subject.instrument)


def do_well(subject: OfInstrument) -> str:
    return named.do_well(subject.instrument)


def outcome(subject: OfInstrument, positive: bool = True) -> str:
    return outcome_name(subject.instrument, positive)


def group_heading(grouping: Grouping) -> Heading:
    return Heading(GROUPINGS[grouping], grouping)


def group_name(row: GroupResult | Mix) -> str:
    return _GROUPS.get(row.label, row.label)


def group_cell(row: GroupResult) -> Value:
    return Named(group_name(row), POOLED) if row.label == POOLED else group_name(row)


def group_in_words(grouping: Grouping, row: GroupResult) -> str:
    """A bare number would read as a count."""
    return f"{GROUPINGS[grouping].lower()} {row.label}" if row.label.isdigit() else group_name(row)


def together(large: list[str], small: int) -> str:
    """Groups that a report folds into one. The small ones go unnamed."""
    names = [_GROUPS.get(each, each) for each in large]
    return listed([*names, counted(small, "small group")] if small else names)


def held_out(run: Run, place: int, label: str) -> str:
    """One of the parts that were held out in turn."""
    if run.settings.test_from:
        return f"{run.settings.test_from} onwards"
    if label == POOLED:
        return label
    return f"Fold {place + 1}" if run.settings.folds else _GROUPS.get(label, label)


def measure(heading: Heading, counts: Confusion) -> Estimate:
    estimate: Estimate = getattr(counts, heading.key)
    return estimate


def record(counts: Confusion) -> list[Value]:
    """The values under COUNTS and MEASURES."""
    return [getattr(counts, heading.key) for heading in (*COUNTS, *MEASURES)]


def share(part: float, whole: float) -> str:
    return percent(part / whole if whole else None, 0)
