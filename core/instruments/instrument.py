"""An instrument: the items asked, the scales and the rule that read them, and the outcome."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from hashlib import blake2s
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

import resources
from core.columns import UNKNOWN, Bools, Ints
from core.errors import UserError
from core.instruments.item import Item as Item
from core.instruments.rule import Condition as Condition
from core.instruments.rule import Rule as Rule
from core.instruments.scale import Scale as Scale
from core.instruments.sections import Section, Text, refuse, repeated, require

MAX_ITEMS = 64
BUILT_IN = ("rai-hc", "interrai-hc")

# Item id to code. An unanswered item has no entry.
Answers = Mapping[str, str]
Disposition = Literal["home", "long_term_care", "died", "other", "hospital"]
# The columns to which an instrument may give headings of its own.
Heading = Literal[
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
    "assessor",
    "age",
]
DISPOSITIONS: tuple[Disposition, ...] = get_args(Disposition)

_Days = Annotated[int, Meta(ge=1, le=36_500)]


class FollowUp(Section, frozen=True, kw_only=True):
    """How later assessments and discharges decide an outcome. Days count from the assessment."""

    earliest: _Days
    target: _Days
    latest: _Days
    least_change: Annotated[int, Meta(ge=1)] = 1  # the smallest gain on the scale that counts as improved
    positive_dispositions: tuple[Disposition, ...] = ()
    negative_dispositions: tuple[Disposition, ...] = ()

    def check(self) -> None:
        require(self.earliest <= self.target <= self.latest, "days must run earliest ≤ target ≤ latest")
        refuse(
            repeated(self.positive_dispositions + self.negative_dispositions),
            "a disposition is listed twice",
        )


class OutcomeDefinition(Section, frozen=True, kw_only=True):
    label: Text
    positive_label: str = ""  # two or three words for a client who met it, such as "Did well"
    negative_label: str = ""
    column: Text = "outcome"
    positive: Annotated[tuple[str, ...], Meta(min_length=1)] = ("1",)
    negative: Annotated[tuple[str, ...], Meta(min_length=1)] = ("0",)
    unknown: tuple[str, ...] = ()
    follow_up: FollowUp | None = None

    def check(self) -> None:
        refuse(repeated(self.positive + self.negative + self.unknown), "an outcome code is listed twice")


class Instrument(Section, frozen=True, kw_only=True, dict=True):
    id: Text
    title: Text
    version: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    columns: dict[Heading, Text] = {}
    outcome: OutcomeDefinition
    protocol: Rule
    scale: Scale | None = None  # the one that a follow-up compares
    scales: tuple[Scale, ...] = ()  # any others
    items: Annotated[tuple[Item, ...], Meta(min_length=1, max_length=MAX_ITEMS)]

    def check(self) -> None:
        results = filter(None, (self.protocol.id, *(scale.id for scale in self.all_scales)))
        refuse(repeated([*(item.id for item in self.items), *results]), "an id is used twice")
        refuse(
            {item.id for item in self.items if item.id.casefold() == self.outcome.column.casefold()},
            "the outcome column is also an item",
        )
        require(bool(self.predictors), "no item counts towards the similarity")
        require(
            bool(self.scale) or not self.outcome.follow_up, "`outcome.follow_up` needs a `scale` to compare"
        )
        for item in self.items:
            self._check_codes(f"`skip_if` of {item.id}", item.skip_if)
            chained = (other for other in item.skip_if if self.item(other).skip_if)
            refuse(chained, f"{item.id} is skipped after an item that can itself be skipped")
        for scale in self.all_scales:
            self._check_scale(scale)
        for condition in self.protocol.walk():
            self._check_condition(condition)

    def __hash__(self) -> int:
        return hash((self.id, self.version))

    @cached_property
    def fingerprint(self) -> str:
        """Workstations number their own versions. This is alike just where the content is, in any order."""
        items = sorted((replace(item, since=1) for item in self.items), key=lambda item: item.id)
        content = msgspec.json.encode(replace(self, version=1, items=tuple(items)), order="sorted")
        return blake2s(content, digest_size=3).hexdigest()

    @cached_property
    def position(self) -> dict[str, int]:
        """Each item's place among `items`, and so among an assessment's joined answers."""
        return {item.id: place for place, item in enumerate(self.items)}

    @cached_property
    def always_joined(self) -> int:
        """How many items have a place in joined answers even if unanswered: all but those added later.

        So adding an item leaves the text of every earlier assessment as it was, and still its identity.
        """
        return max((place for place, item in enumerate(self.items, 1) if item.since == 1), default=1)

    @cached_property
    def predictors(self) -> tuple[Item, ...]:
        """The items that make up the similarity. Each one's place here is its bit in a pattern."""
        return tuple(item for item in self.items if item.similarity)

    @cached_property
    def bit(self) -> dict[str, int]:
        return {item.id: place for place, item in enumerate(self.predictors)}

    @property
    def complete(self) -> int:
        """The `answered` bits of an assessment with every predictor answered or skipped."""
        return (1 << len(self.predictors)) - 1

    @property
    def all_scales(self) -> tuple[Scale, ...]:
        return (self.scale, *self.scales) if self.scale else self.scales

    @cached_property
    def scale_by_id(self) -> dict[str, Scale]:
        return {scale.id: scale for scale in self.all_scales if scale.id}

    @cached_property
    def rule_items(self) -> tuple[Item, ...]:
        """Those that the rule reads, itself or through a scale."""
        names = {name for condition in self.protocol.walk() for name in condition.items}
        names |= {item_id for scale in self.all_scales if scale.id in names for item_id in scale.items}
        return tuple(item for item in self.items if item.id in names)

    def item(self, item_id: str) -> Item:
        return self.items[self.position[item_id]]

    def bits(self, item_ids: Iterable[str]) -> int:
        """The bits of those of the items that are predictors."""
        return sum(1 << self.bit[item_id] for item_id in item_ids if item_id in self.bit)

    def points(self, scale: Scale, item_id: str) -> list[int]:
        """The points that an item can add to a scale."""
        return [scale.points[code] for code in self.item(item_id).codes]

    def score_range(self, scale: Scale) -> tuple[int, int]:
        """The lowest and the highest score that any answers give."""
        points = {item_id: sorted(self.points(scale, item_id)) for item_id in scale.items}
        low, high = scale.total({item_id: np.array([p[0], p[-1]]) for item_id, p in points.items()})
        return int(low), int(high)

    def improved(self, before: Ints | int, after: Ints | int) -> Bools:
        """Whether the later score is better by `least_change`. False where either is UNKNOWN."""
        known: Bools = np.not_equal(before, UNKNOWN) & np.not_equal(after, UNKNOWN)
        least = self.outcome.follow_up.least_change if self.outcome.follow_up else 1
        return known & (self.scale.gain(before, after) >= least if self.scale else False)

    def at_best(self, score: Ints | int) -> Bools:
        """Whether the score leaves nothing to regain. Never if it is UNKNOWN, or no outcome follows it up."""
        if self.scale is None or self.outcome.follow_up is None:
            return np.zeros_like(score, bool)
        low, high = self.score_range(self.scale)
        best: Bools = np.equal(score, high if self.scale.better == "higher" else low)
        return best

    def _check_codes(self, name: str, codes: Mapping[str, tuple[str, ...]]) -> None:
        refuse(set(codes) - set(self.position), f"{name} names an unknown item")
        for item_id, listed in codes.items():
            refuse(set(listed) - set(self.item(item_id).codes), f"{name} names a code that {item_id} lacks")

    def _check_scale(self, scale: Scale) -> None:
        name = f"scale “{scale.label}”"
        refuse(set(scale.items) - set(self.position), f"{name} names an unknown item")
        for item in map(self.item, scale.items):
            require(bool(item.codes), f"{name} names an item without codes: {item.id}")
            refuse(set(item.codes) - set(scale.points), f"{name} has no points for a code of {item.id}")

    def _check_condition(self, condition: Condition) -> None:
        name = f"“{condition.label}”"
        cut, numbers = {*condition.of, *condition.of_absent}, set(condition.ranges) - set(self.scale_by_id)
        refuse((cut | numbers) - set(self.position), f"{name} names an unknown item")
        self._check_codes(name, condition.codes)
        scales = (self.scale_by_id[each] for each in condition.ranges if each in self.scale_by_id)
        skippable = (i for scale in scales for i in scale.items if self.item(i).skip_if)
        refuse(skippable, f"{name} reads a scale that a skipped item would leave without a score")
        uncut = (item.id for item in map(self.item, cut) if not (item.present or item.present_range))
        refuse(uncut, f"{name} asks whether an item is present, which does not say when it is")
        refuse((i for i in numbers if self.item(i).codes), f"{name} gives a range for an item that has codes")


def parse_instrument(text: str) -> Instrument:
    try:
        instrument = unchecked_instrument(text)
        instrument.check_all()
    except ValueError as error:
        raise UserError(f"The instrument is not valid: {str(error).replace('`$.', '`')}") from None
    return instrument


def unchecked_instrument(text: str) -> Instrument:
    return msgspec.convert(_codes_as_text(tomllib.loads(text)), Instrument)


def instrument_text(source: Path | str | None = None) -> str:
    """The text of an instrument file, or of the built-in instrument of that name; by default RAI-HC."""
    path = Path(source) if source else None
    if path is None or (str(path).lower() in BUILT_IN and not (isinstance(source, Path) and path.is_file())):
        path = resources.FOLDER / "instruments" / f"{str(path or BUILT_IN[0]).lower()}.toml"
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path.name} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None
    except OSError as error:
        hint = "" if path.suffix else f" The built-in instruments are {' and '.join(BUILT_IN)}."
        raise UserError(f"Cannot read {path}: {error.strerror}.{hint}") from None


def load_instrument(source: Path | str | None = None) -> Instrument:
    return parse_instrument(instrument_text(source)) if source else rai_hc()


@cache
def rai_hc() -> Instrument:
    return parse_instrument(instrument_text())


def _codes_as_text(value: Any) -> Any:
    """Codes are text, but people write them bare, as in `present = [1]`. Only ranges list true numbers."""
    if isinstance(value, dict):
        ranges = ("range", "present_range", "ranges")
        return {key: each if key in ranges else _codes_as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [str(each) if type(each) in (int, float) else _codes_as_text(each) for each in value]
    return value
