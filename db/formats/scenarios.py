"""A saved calculation: `scenarios.body`, in JSON."""

from db.formats.statistics import MeasuredScores
from db.formats.stored import Format, Stored


class Origin(Stored):
    text: str
    entries: dict[str, str]
    synthetic: bool
    implied: dict[str, str]


class Scenario(Stored):
    topic: str
    entries: dict[str, str]
    origin: Origin
    scores: MeasuredScores | None


SCENARIO = Format(Scenario)
