"""A scale: a score worked out from several items."""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from core.columns import Ints
from core.instruments.sections import Section, Text, require

_Items = Annotated[tuple[str, ...], Meta(min_length=1)]


class Step(Section, frozen=True, kw_only=True):
    """It is reached when `at_least` of the items have `points` or more."""

    score: Annotated[int, Meta(ge=1, le=10_000)]
    points: Annotated[int, Meta(ge=1)]
    at_least: Annotated[int, Meta(ge=1)] = 1
    of: _Items

    def check(self) -> None:
        require(self.at_least <= len(self.of), f"step {self.score} asks for more items than it lists")


class Scale(Section, frozen=True, kw_only=True, dict=True):
    """Either a sum of `terms`, each the most points among its items, or the highest of `steps` reached."""

    id: str = ""  # by which the rule names it, and a vendor's extract its own score
    label: Text
    better: Literal["lower", "higher"] = "lower"
    points: dict[str, Annotated[int, Meta(ge=0, le=100)]]
    terms: Annotated[tuple[_Items, ...], Meta(max_length=64)] = ()
    steps: tuple[Step, ...] = ()

    def check(self) -> None:
        require(bool(self.terms) != bool(self.steps), f"scale “{self.label}” needs either `terms` or `steps`")

    @cached_property
    def items(self) -> tuple[str, ...]:
        groups = self.terms or [step.of for step in self.steps]
        return tuple(dict.fromkeys(item_id for group in groups for item_id in group))

    def total(self, points: Mapping[str, Ints]) -> Ints:
        """The score, from each item's points. More points never lower it."""
        if self.terms:
            terms = (reduce(np.maximum, (points[item_id] for item_id in term)) for term in self.terms)
            return reduce(np.add, terms).astype(np.int16)
        steps = (
            np.where(sum(points[i] >= step.points for i in step.of) >= step.at_least, step.score, 0)
            for step in self.steps
        )
        return reduce(np.maximum, steps).astype(np.int16)

    def gain(self, before: Ints | int, after: Ints | int) -> Ints:
        """By how much `after` is better: negative if it is worse. Both must be known."""
        change: Ints = np.subtract(after, before, dtype=np.int32)
        return change if self.better == "higher" else -change
