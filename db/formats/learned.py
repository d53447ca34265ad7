"""What a method learned, as runs and references hold it."""

from db.formats.statistics import Confusion
from db.formats.stored import Plain, Stored


class Variable(Stored):
    kind: str
    item: int
    codes: list[str] = []
    starts: list[float] = []


class Term(Stored):
    variable: Variable
    points: list[int]
    sizes: list[int] = []
    errors: list[float] = []


class Combination(Stored):
    clauses: list[tuple[int, int, int]]
    points: int
    size: int = 0


class Points(Stored):
    terms: list[Term]
    combinations: list[Combination] = []
    unit: float | None = None
    trust: int = 100
    middle: int = 0


class Nearness(Stored, tag_field="kind", tag="nearness"):
    points: Points
    k: int
    shortlist: int | None = None
    score_places: list[int] = []
    minor: list[int] = []


class Profile(Stored):
    centre: list[int]
    size: int
    positive: int
    members: list[list[int]]


class Gallery(Stored, tag_field="kind", tag="gallery"):
    nearness: Nearness
    profiles: list[Profile]


class FoundRule(Stored, tag_field="kind", tag="rule"):
    rule: Plain  # under the keys of an instrument file
    found: Confusion
    current: Confusion
    held_out: bool = False


class Regression(Stored, tag_field="kind", tag="regression"):
    points: Points
    intercept: float


Learned = Nearness | Gallery | FoundRule | Regression


def learned_from_1(old: Plain) -> Plain:
    """The first release read only whether each item is present. That is a term of two levels."""

    def terms(weights: list[int]) -> list[Plain]:
        return [
            {"variable": {"kind": "present", "item": item}, "points": [0, weight, 0]}
            for item, weight in enumerate(weights)
        ]

    def nearness(k: int) -> Plain:
        return {"kind": "nearness", "points": {"terms": terms(old["weights"])}, "k": k}

    def profile(size: int, positive: int, pattern: int, present: list[int]) -> Plain:
        centre = [pattern >> item & 1 for item in range(len(present))]
        return {
            "centre": centre,
            "size": size,
            "positive": positive,
            "members": [[size - n, n, 0] for n in present],
        }

    match old["kind"]:
        case "weights":
            return nearness(old["k"])
        case "gallery":
            k = max(20, sum(each["size"] for each in old["profiles"]) // 40)
            return {
                "kind": "gallery",
                "nearness": nearness(k),
                "profiles": [profile(**p) for p in old["profiles"]],
            }
        case "coefficients":
            unit, errors = 1000, old["errors"]
            found = terms([round(unit * slope) for slope in old["slopes"]])
            found = [t | {"errors": [0, unit * e, 0]} if e else t for t, e in zip(found, errors, strict=True)]
            return {
                "kind": "regression",
                "points": {"terms": found, "unit": unit},
                "intercept": old["intercept"],
            }
    return old
