"""A rule, such as a CAP, as an instrument file states it. `core.instruments.cap` applies it."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from core.instruments.sections import Section, Text, refuse, repeated, require


class Condition(Section, frozen=True, kw_only=True):
    """It holds when `at_least` of its parts do."""

    label: Text
    at_least: Annotated[int, Meta(ge=1)] = 1
    of: tuple[str, ...] = ()  # items that are present
    of_absent: tuple[str, ...] = ()
    codes: dict[str, tuple[str, ...]] = {}  # items that have one of these codes
    ranges: dict[str, tuple[float, float]] = {}  # numbers or scales within these, ends included
    conditions: tuple["Condition", ...] = ()

    def check(self) -> None:
        name = f"condition “{self.label}”"
        refuse(repeated(self.items), f"{name} names an item twice")
        parts = len(self.items) + len(self.conditions)
        require(self.at_least <= parts, f"{name} asks for more items than it lists")
        refuse((key for key, codes in self.codes.items() if not codes), f"{name} lists no code for")
        refuse((key for key, (low, high) in self.ranges.items() if low > high), f"{name} runs backwards for")

    def __hash__(self) -> int:
        return hash(self.label)

    @property
    def items(self) -> tuple[str, ...]:
        """The ids of the items and scales that it reads itself."""
        return (*self.of, *self.of_absent, *self.codes, *self.ranges)

    def walk(self) -> Iterator["Condition"]:
        yield self
        for inner in self.conditions:
            yield from inner.walk()


class Level(Section, frozen=True, kw_only=True):
    level: Annotated[int, Meta(ge=1, le=9)]
    label: Text
    positive: bool = False  # whether it is the call that the outcome will be met
    conditions: tuple[Condition, ...] = ()


class Rule(Section, frozen=True, kw_only=True):
    """It is triggered when no exclusion holds and every condition does.

    With `levels`, the first whose conditions all hold is then given. Level 0 is "not triggered".
    """

    id: str = ""  # by which a vendor's extract names its own result
    name: Text
    reconstruction: bool = False  # pieced together from descriptions, not taken from its owner's code
    exclusions: tuple[Condition, ...] = ()
    conditions: tuple[Condition, ...] = ()
    levels: tuple[Level, ...] = ()

    def check(self) -> None:
        require(bool(self.conditions or self.levels), "the rule needs `conditions` or `levels`")
        refuse(repeated(str(each.level) for each in self.levels), "a level is listed twice")
        require(not self.levels or any(each.positive for each in self.levels), "no level is `positive`")
        hiding = (each.label for each in self.levels[:-1] if not each.conditions)
        refuse(hiding, "a level without conditions must come last")

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def title(self) -> str:
        return titled(self.name, reconstruction=self.reconstruction)

    @property
    def outline(self) -> tuple[Condition, ...]:
        """Its outermost conditions, in the order in which they are judged."""
        return (*self.exclusions, *self.conditions, *(c for each in self.levels for c in each.conditions))

    def walk(self) -> Iterator[Condition]:
        for condition in self.outline:
            yield from condition.walk()


def titled(name: str, *, reconstruction: bool) -> str:
    """A reconstruction is never named without saying so, even in what is stored."""
    return f"{name} (reconstruction)" if reconstruction else name
