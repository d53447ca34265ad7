"""An instrument: the items asked, how each reads as present or absent, the rule and the outcome."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

import resources
from core.errors import UserError
from core.numbers import parse_number, plain

MAX_ITEMS = 64
SEPARATOR = "|"

# Item id to code. An unanswered item has no entry.
Answers = Mapping[str, str]
Disposition = Literal["home", "long_term_care", "died", "other"]
Part = Literal[
    "client_id",
    "region",
    "assessment_date",
    "outcome",
    "discharge_date",
    "disposition",
    "name",
    "birth_date",
    "sex",
    "note",
]
DISPOSITIONS: tuple[Disposition, ...] = get_args(Disposition)
PARTS: tuple[Part, ...] = get_args(Part)

_Text = Annotated[str, Meta(min_length=1)]
_Days = Annotated[int, Meta(ge=1, le=36_500)]


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the TOML file. A misspelt key is an error, because ignoring it would change results."""


class Item(_Section, frozen=True, kw_only=True):
    id: _Text
    label: _Text
    section: str = ""
    codes: dict[str, str] = {}
    present: tuple[str, ...] = ()
    present_label: str = ""  # a few words for all the codes that count as present
    range: tuple[float, float] | None = None
    present_range: tuple[float, float] | None = None
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        name = f"item {self.id}"
        _require(bool(self.codes) != bool(self.range), f"{name} needs either `codes` or `range`")
        if self.range is None:
            _require(bool(self.present) and not self.present_range, f"{name} has codes, so needs `present`")
            _refuse(set(self.present) - set(self.codes), f"{name} counts as present a code that it lacks")
            _refuse(set(self.missing) & set(self.codes), f"{name} has a code that is also `missing`")
            _refuse(_repeated(self.codes), f"{name} has codes that differ only in case")
            bad = [code for code in self.codes if not code or SEPARATOR in code or code != code.strip()]
            _refuse(map(repr, bad), f"{name} has a code that is blank, padded or holds {SEPARATOR}")
            return
        if self.present_range is None or self.present:
            raise ValueError(f"{name} has a range, so needs `present_range`")
        _require(
            self.range[0] <= self.present_range[0] <= self.present_range[1] <= self.range[1],
            f"{name} needs a `present_range` that runs from low to high within its `range`",
        )

    def read(self, text: str) -> str | None:
        """The code that typed text stands for, or None if it is blank or a missing-value code."""
        text = text.strip()
        if not text or text in self.missing:
            return None
        if self.range:
            low, high = (parse_number(plain(end)) for end in self.range)
            return plain(parse_number(text, low=low, high=high))
        for code in self.codes:
            if code.casefold() == text.casefold():
                return code
        raise UserError(f"{self.id} has no code “{text}”. Its codes are {', '.join(self.codes)}.")

    def is_present(self, code: str) -> bool:
        if self.present_range:
            return self.present_range[0] <= float(code) <= self.present_range[1]
        return code in self.present

    def meaning(self, code: str) -> str:
        return self.codes.get(code, code)

    def describe(self, present: bool) -> str:
        """The answers that read as present, or as absent, in a few words. Empty if there are none."""
        if present and self.present_label:
            return self.present_label
        if self.range and self.present_range:
            low, high = map(plain, self.present_range)
            below, above = self.range[0] < self.present_range[0], self.present_range[1] < self.range[1]
            outside = [f"under {low}"] * below + [f"over {high}"] * above
            return f"{low} to {high}" if present else " or ".join(outside)
        these, others = (
            [meaning for code, meaning in self.codes.items() if self.is_present(code) == side]
            for side in (present, not present)
        )
        return f"Other than {_either(others)}" if len(these) > 3 > len(others) > 0 else _either(these)


class Condition(_Section, frozen=True, kw_only=True):
    """Holds when `at_least` of these are so: an item in `of` is present, one in `of_absent` is absent."""

    label: _Text
    at_least: Annotated[int, Meta(ge=1)]
    of: tuple[str, ...] = ()
    of_absent: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        name = f"condition “{self.label}”"
        _refuse(_repeated(self.items), f"{name} names an item twice")
        _require(self.at_least <= len(self.items), f"{name} asks for more items than it lists")

    @property
    def items(self) -> tuple[str, ...]:
        return self.of + self.of_absent


class Rule(_Section, frozen=True, kw_only=True):
    """The CAP. It fires when every condition holds."""

    name: _Text
    conditions: Annotated[tuple[Condition, ...], Meta(min_length=1)]


class Scale(_Section, frozen=True, kw_only=True):
    """A sum of terms, each the most points among its items. Lower is better."""

    label: _Text
    points: dict[str, Annotated[int, Meta(ge=0, le=100)]]
    terms: Annotated[
        tuple[Annotated[tuple[str, ...], Meta(min_length=1)], ...], Meta(min_length=1, max_length=MAX_ITEMS)
    ]

    @property
    def maximum(self) -> int:
        return len(self.terms) * max(self.points.values())


class FollowUp(_Section, frozen=True, kw_only=True):
    """How later assessments and discharges decide an outcome. Days count from the assessment."""

    earliest: _Days
    target: _Days
    latest: _Days
    positive_dispositions: tuple[Disposition, ...] = ()
    negative_dispositions: tuple[Disposition, ...] = ()

    def __post_init__(self) -> None:
        _require(self.earliest <= self.target <= self.latest, "days must run earliest ≤ target ≤ latest")
        _refuse(
            _repeated(self.positive_dispositions + self.negative_dispositions),
            "a disposition is listed twice",
        )


class OutcomeDefinition(_Section, frozen=True, kw_only=True):
    label: _Text
    column: _Text = "outcome"
    positive: Annotated[tuple[str, ...], Meta(min_length=1)] = ("1",)
    negative: Annotated[tuple[str, ...], Meta(min_length=1)] = ("0",)
    unknown: tuple[str, ...] = ()
    follow_up: FollowUp | None = None

    def __post_init__(self) -> None:
        _refuse(_repeated(self.positive + self.negative + self.unknown), "an outcome code is listed twice")


class Instrument(_Section, frozen=True, kw_only=True, dict=True):
    id: _Text
    title: _Text
    columns: dict[Part, _Text] = {}
    outcome: OutcomeDefinition
    protocol: Rule
    scale: Scale | None = None
    items: Annotated[tuple[Item, ...], Meta(min_length=1, max_length=MAX_ITEMS)]

    def __post_init__(self) -> None:
        _refuse(_repeated(item.id for item in self.items), "an item id is used twice")
        _refuse(
            {item.id for item in self.items if item.id.casefold() == self.outcome.column.casefold()},
            "the outcome column is also an item",
        )
        for condition in self.protocol.conditions:
            _refuse(set(condition.items) - set(self.position), f"“{condition.label}” names an unknown item")
        if self.scale is None:
            _require(self.outcome.follow_up is None, "`outcome.follow_up` needs a `scale` to compare")
            return
        for item_id in (item_id for term in self.scale.terms for item_id in term):
            _require(item_id in self.position, f"the scale names an unknown item: {item_id}")
            codes = self.item(item_id).codes
            _require(bool(codes), f"the scale names an item without codes: {item_id}")
            _refuse(set(codes) - set(self.scale.points), f"the scale has no points for a code of {item_id}")

    @cached_property
    def position(self) -> dict[str, int]:
        """Each item's place in the instrument, which is also its bit in a pattern."""
        return {item.id: place for place, item in enumerate(self.items)}

    @property
    def complete(self) -> int:
        """The `answered` bits of an assessment with every item answered."""
        return (1 << len(self.items)) - 1

    def item(self, item_id: str) -> Item:
        return self.items[self.position[item_id]]

    def bits(self, item_ids: Iterable[str]) -> int:
        return sum(1 << self.position[item_id] for item_id in item_ids)


def parse_instrument(text: str) -> Instrument:
    try:
        return msgspec.convert(tomllib.loads(text), Instrument)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(f"The instrument is not valid: {str(error).replace('`$.', '`')}") from None


def instrument_text(path: Path | None = None) -> str:
    """The text of an instrument file, or of the built-in RAI-HC."""
    path = path or resources.FOLDER / "instruments" / "rai-hc.toml"
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path.name} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def load_instrument(path: Path | None = None) -> Instrument:
    return parse_instrument(instrument_text(path)) if path else rai_hc()


@cache
def rai_hc() -> Instrument:
    return parse_instrument(instrument_text())


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)


def _refuse(offenders: Iterable[str], message: str) -> None:
    names = sorted(offenders)
    _require(not names, f"{message}: {', '.join(names)}")


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(name.casefold() for name in names).items() if times > 1]
