"""The result as it was shown at signing: `signatures.shown`, in JSON."""

from datetime import datetime
from uuid import UUID

from db.formats.statistics import Confusion
from db.formats.stored import Format, Stored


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


class Neighbour(Stored, array_like=True):
    rank: int
    answers: str
    differs: int
    outcome: bool
    reason: int
    region: str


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


class Similar(Stored):
    voters: int
    positive: int
    call: bool | None
    nearest: list[Neighbour]
    remark: str
    basis: Basis
    answered: int | None = None


class Result(Stored):
    answers: dict[str, str]
    unanswered: int
    cap: CapResult
    similar: Similar | None
    why_no_estimate: str
    cautions: list[str]


RESULT = Format(Result)
