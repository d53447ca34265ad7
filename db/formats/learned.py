"""What a method learned, as runs and references hold it."""

from db.formats.statistics import Confusion
from db.formats.stored import Plain, Stored


class Weights(Stored, tag_field="kind", tag="weights"):
    weights: list[int]
    k: int


class Profile(Stored):
    pattern: int
    size: int
    positive: int
    present: list[int]


class Gallery(Stored, tag_field="kind", tag="gallery"):
    weights: list[int]
    profiles: list[Profile]


class FoundRule(Stored, tag_field="kind", tag="rule"):
    rule: Plain  # under the keys of an instrument file
    found: Confusion
    current: Confusion


class Coefficients(Stored, tag_field="kind", tag="coefficients"):
    intercept: float
    slopes: list[float]
    errors: list[float | None]


Learned = Weights | Gallery | FoundRule | Coefficients
