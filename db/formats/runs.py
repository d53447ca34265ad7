"""An evaluation that a clinic keeps: `runs.body`, in MessagePack."""

from datetime import date, datetime
from itertools import chain
from uuid import UUID

from db.formats.learned import Learned, learned_from_1
from db.formats.statistics import Confusion, Estimate, MeasuredScores
from db.formats.stored import Format, Plain, Ratio, Stored


class Settings(Stored):
    methods: list[str]
    k: int
    threshold: Ratio | None
    costs: tuple[Ratio, Ratio] | None
    start: date | None
    end: date | None
    sample: int | None
    repeats: int
    folds: int | None
    seed: int
    capacity: Ratio | None = None
    test_from: date | None = None
    most_tested: int | None = None


class ForecastErrors(Stored):
    clients: int
    squares: float
    within: int


class GroupResult(Stored):
    label: str
    methods: list[str]
    positive: list[int]
    negative: list[int]
    auc: dict[str, Estimate]
    expected: dict[str, float] = {}
    groups: int = 1
    forecasts: dict[str, ForecastErrors] = {}


class Trained(Stored):
    label: str
    clients: int
    threshold: Ratio


class KCurve(Stored):
    label: str
    majority: list[float]
    at_threshold: list[float]
    brier: list[float] = []


class Calibration(Stored):
    brier: Estimate
    intercept: Estimate
    slope: Estimate
    certain: int


class Mix(Stored):
    label: str
    clients: int
    expected: float
    called: dict[str, int]
    items: list[int]


class Intake(Stored):
    groups: list[Mix]
    hosts: list[int]


class Signed(Stored, array_like=True):
    cap: bool
    call: bool | None
    referred: bool | None
    outcome: bool | None
    early: bool


class Practice(Stored):
    kinds: list[tuple[Signed, int]]


class Census(Stored):
    cases: int
    positive: int
    left_out: dict[str, int]
    assessments: int = 0
    decided: dict[int, int] = {}  # empty in format 1, whose rule was another
    until: tuple[date, date] | None = None


class Run(Stored):
    created: datetime
    version: str
    source: str
    synthetic: bool
    instrument: Plain  # under the keys of an instrument file
    settings: Settings
    census: Census
    dates: tuple[date, date] | None
    tables: dict[str, list[GroupResult]]
    pooled: GroupResult
    trained: list[Trained]
    items: list[Confusion]
    scores: dict[str, MeasuredScores]
    k_curves: list[KCurve]
    samples: list[list[GroupResult]]
    learned: dict[str, Learned]
    practice: Practice | None
    thresholds: dict[str, Ratio] = {}
    earlier: int = 0
    undecided: int = 0
    calibration: dict[str, Calibration] = {}
    auc_gains: dict[str, Estimate] = {}
    intake: dict[str, Intake] = {}
    hosts: dict[str, list[int]] = {}
    folded: bool = False


class SavedRun(Stored):
    id: UUID
    run: Run
    fingerprint: bytes


_LEFT_OUT_IN_1 = {
    "no complete assessment": "incomplete",
    "outcome not known": "unknown",
    "follow-up window still open": "too_recent",
    "assessed outside the chosen dates": "outside_dates",
    "no assessment date": "undated",
}
# Groups had their English names for labels.
NAMES_IN_1 = {
    "": "Not recorded",
    "(F)": "Female",
    "(M)": "Male",
    "(X)": "Other",
    "(0-64)": "Under 65",
    "(65-74)": "65 to 74",
    "(75-84)": "75 to 84",
    "(85+)": "85 and over",
}


def _from_1(saved: Plain) -> Plain:
    run = saved["run"]
    positive, negative = (sum(run["pooled"][side]) for side in ("positive", "negative"))
    left_out = {_LEFT_OUT_IN_1[why]: count for why, count in run.pop("left_out").items()}
    run["census"] = {"cases": positive + negative, "positive": positive, "left_out": left_out}
    for row in chain([run["pooled"]], *run["tables"].values(), *run["samples"]):
        for auc in row["auc"].values():
            auc["undefined"] = "one_outcome" if auc.pop("why_undefined") else None
    codes = {name: code for code, name in NAMES_IN_1.items()}
    for row in chain(*(rows for grouping, rows in run["tables"].items() if grouping != "region")):
        row["label"] = codes.get(row["label"], row["label"])
    run["learned"] = {method: learned_from_1(each) for method, each in run["learned"].items()}
    return saved


RUN = Format(SavedRun, _from_1)
