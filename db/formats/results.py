"""The result as it was shown at signing: `signatures.shown`, in JSON."""

from datetime import datetime
from uuid import UUID

from db.formats.learned import Variable
from db.formats.statistics import Confusion
from db.formats.stored import Format, Plain, Stored


class ConditionResult(Stored):
    label: str
    met: bool | None
    at_least: int
    counting: list[str]
    unanswered: list[str]


class CapResult(Stored):
    fires: bool | None
    conditions: list[ConditionResult]
    exclusions: list[ConditionResult] = []
    level: int | None = None
    levels: list[tuple[int, str]] = []
    rule: str = ""
    reconstruction: bool = False
    version: int = 1
    fingerprint: str = ""


class Neighbour(Stored, array_like=True):
    rank: int
    answers: str
    differs: int
    outcome: bool
    reason: int
    region: str | list[str]


class Basis(Stored):
    reference: UUID
    number: int
    created: datetime
    source: str
    cases: int
    positive: int
    method: str
    k: int
    exact_threshold: tuple[int, int]
    accuracy: dict[str, Confusion]
    items: list[str] = []
    version: int = 1
    fingerprint: str = ""
    rule: str = ""


class Trait(Stored):
    variable: Variable
    levels: list[int]
    share: float


class Resemblance(Stored):
    number: int
    profiles: int
    traits: list[Trait]


class Forecast(Stored):
    score: int
    reassessed: int
    expected: float
    low: int
    high: int
    regained: list[tuple[str, int, int]]


class Similar(Stored):
    voters: int
    positive: int
    call: bool | None
    nearest: list[Neighbour]
    basis: Basis
    answered: int | None = None
    fates: list[tuple[int, bool, int]] = []
    forecast: Forecast | None = None
    resemblance: Resemblance | None = None
    age: int | None = None
    remark: str = ""


class Result(Stored):
    answers: dict[str, str]
    unanswered: int
    cap: CapResult
    similar: Similar | None
    no_estimate: str | None
    cases_needed: int
    cautions: list[str]


def _from_1(result: Plain) -> Plain:
    """It kept sentences, where there are now codes."""
    why = result.pop("why_no_estimate")
    needed = int("0" + "".join(filter(str.isdigit, why)))
    no_estimate = "too_few" if needed else "unanswered" if why.startswith("Answer") else "unpublished"
    codes = {"The two disagree": "disagree", "A close call": "close_call", "A poor match": "poor_match"}
    cautions = [codes[caution.partition(":")[0]] for caution in result["cautions"]]
    return result | {
        "no_estimate": no_estimate if why else None,
        "cases_needed": needed,
        "cautions": cautions,
    }


RESULT = Format(Result, _from_1)
