"""How one version of an instrument may follow another, and how two read each other's answers.

Answers are stored as raw codes in item order. So an item or a code is only ever added, and a new item goes
last. All else may change, since it is worked out afresh from the codes.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from core.errors import UserError
from core.instruments.answers import join, split
from core.instruments.instrument import Answers, Instrument
from core.instruments.item import Item
from core.instruments.rule import Condition
from core.instruments.scale import Scale


class Rewording(NamedTuple):
    what: str
    old: str
    new: str


def next_version(current: Instrument, proposed: Instrument) -> Instrument:
    """The proposal as it would be stored, or a UserError if stored answers would then mean something else."""
    if faults := [*_losses(current, proposed), *clashes(current, proposed)]:
        more = f" And {len(faults) - 5} more." if len(faults) > 5 else ""
        raise UserError(f"That would alter the meaning of stored answers. {' '.join(faults[:5])}{more}")
    # A workstation that follows the main clinic's file takes its number too.
    version = max(current.version + 1, proposed.version)
    kept = (replace(proposed.item(item.id), since=item.since) for item in current.items)
    added = (replace(item, since=version) for item in proposed.items if item.id not in current.position)
    return replace(proposed, id=current.id, version=version, items=(*kept, *added))


def clashes(ours: Instrument, theirs: Instrument) -> Iterator[str]:
    """Each way in which the two give the same stored value different meanings."""
    shared = [(item, theirs.item(item.id)) for item in ours.items if item.id in theirs.position]
    labels = ({pair[side].id: pair[side].label for pair in shared} for side in (0, 1))
    for item_id, other in _moved(*labels):
        yield f"{item_id} would take the label of {other}."
    for old, new in shared:
        if bool(old.codes) != bool(new.codes):
            yield f"{old.id} would change between codes and a number."
        for code, other in _moved(old.codes, new.codes):
            yield f"Code {code} of {old.id} would mean what {other} does."
    old_outcome, new_outcome = ours.outcome, theirs.outcome
    if old_outcome.column.casefold() != new_outcome.column.casefold():
        yield f"Outcomes given outright came from {old_outcome.column}, not {new_outcome.column}."
    for side in ("positive", "negative"):
        if not set(getattr(old_outcome, side)) & set(getattr(new_outcome, side)):
            yield f"The outcome's {side} codes would be others than those that were imported."
    if {*old_outcome.positive} & {*new_outcome.negative} or {*old_outcome.negative} & {*new_outcome.positive}:
        yield "An outcome code would change between positive and negative."


def rewordings(ours: Sequence[Instrument], theirs: Sequence[Instrument]) -> list[Rewording]:
    """What the two have never worded alike, so that only a person can say whether it means the same.

    Each side is the version in force, and then any earlier ones.
    """
    old, new = ([dict(_wording(each)) for each in side] for side in (ours, theirs))

    def ever(side: list[dict[str, str]], what: str) -> set[str]:
        return {_letters(wording[what]) for wording in side if what in wording}

    return [
        Rewording(what, text, new[0][what])
        for what, text in old[0].items()
        if what in new[0] and not ever(old, what) & ever(new, what)
    ]


def rival_additions(ours: Sequence[Instrument], theirs: Sequence[Instrument]) -> list[Rewording]:
    """Of those, the items and codes that a correction added, and so that may be different things."""
    from_the_start = set.intersection(*({what for what, _ in _wording(each)} for each in (*ours, *theirs)))
    return [each for each in rewordings(ours, theirs) if each.what not in from_the_start]


def widened(ours: Instrument, theirs: Instrument) -> Instrument:
    """Ours, with any items, codes and numbers that only theirs can hold. No result here changes."""

    def wide(item: Item) -> Item:
        other = theirs.item(item.id) if item.id in theirs.position else item
        if item.range and other.range:
            return replace(
                item, range=(min(item.range[0], other.range[0]), max(item.range[1], other.range[1]))
            )
        new = {code: meaning for code, meaning in other.codes.items() if code not in item.codes}
        return replace(
            item,
            codes=item.codes | new,
            present=(*item.present, *(code for code in other.present if code in new)),
            missing=tuple(code for code in item.missing if code not in new),
        )

    added = (replace(item, similarity=False) for item in theirs.items if item.id not in ours.position)
    items = (*map(wide, ours.items), *added)

    def scored(scale: Scale) -> Scale:
        needed = {code for item in items if item.id in scale.items for code in item.codes} - set(scale.points)
        alike = (other for other in theirs.all_scales if set(other.items) & set(scale.items))
        points = {code: n for other in alike for code, n in other.points.items() if code in needed}
        return replace(scale, points=scale.points | points)

    return replace(
        ours, items=items, scale=ours.scale and scored(ours.scale), scales=tuple(map(scored, ours.scales))
    )


def joined_alike(one: Instrument, other: Instrument) -> bool:
    """Whether answers that either can hold are stored as the same text by both."""
    in_step = all(a.id == b.id for a, b in zip(one.items, other.items, strict=False))
    return in_step and one.always_joined == other.always_joined


def rejoin(source: Instrument, target: Instrument, joined: str | bytes) -> str:
    return join(target, split(source, joined))


def readable(instrument: Instrument, answers: Answers) -> dict[str, str]:
    """The answers that this version knows. To it, an item or a code that was added later is unanswered."""
    known = ((instrument.item(i), code) for i, code in answers.items() if i in instrument.position)
    return {item.id: code for item, code in known if item.range or code in item.codes}


def same_results(one: Instrument, other: Instrument) -> bool:
    """Whether the two give every assessment the same pattern, call, score and outcome. Wording may differ."""
    return _workings(one) == _workings(other)


def _workings(instrument: Instrument) -> object:
    def logic(conditions: tuple[Condition, ...]) -> object:
        return [
            (c.at_least, {*c.of}, {*c.of_absent}, c.codes, c.ranges, logic(c.conditions)) for c in conditions
        ]

    rule = instrument.protocol
    read = {name for condition in rule.walk() for name in condition.items}
    scales = [s for s in instrument.all_scales if s is instrument.scale or s.id in read]
    items = [item for item in instrument.items if item.similarity or item.id in read]
    return (
        [(i.id, i.similarity, {*i.codes}, {*i.present}, i.present_range, i.skip_if) for i in items],
        (logic(rule.exclusions), logic(rule.conditions)),
        [(level.level, level.positive, logic(level.conditions)) for level in rule.levels],
        [(scale.better, scale.points, scale.terms, scale.steps) for scale in scales],
        instrument.outcome.follow_up,
    )


def _wording(instrument: Instrument) -> Iterator[tuple[str, str]]:
    """All that says what a stored value means."""
    yield "The outcome", instrument.outcome.label
    for item in instrument.items:
        yield f"Item {item.id}", item.label
        yield from ((f"Code {code} of {item.id}", meaning) for code, meaning in item.codes.items())


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def _losses(current: Instrument, proposed: Instrument) -> Iterator[str]:
    for old in current.items:
        if old.id not in proposed.position:
            yield f"{old.id} would be gone; to stop using it, set `similarity = false`."
            continue
        new = proposed.item(old.id)
        if new.codes and (lost := [code for code in old.codes if code not in new.codes]):
            yield f"{old.id} would lose a code: {', '.join(lost)}."
        if old.range and new.range and not new.range[0] <= old.range[0] <= old.range[1] <= new.range[1]:
            yield f"The range of {old.id} would narrow."


def _moved(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Keys whose wording is now that which another key has given up. That is recoding, not rewording."""
    before, after = ({key: _letters(text) for key, text in each.items()} for each in (old, new))
    given_up = {text: key for key, text in before.items() if after.get(key) != text}
    for key, text in after.items():
        if text in given_up and before.get(key) != text:
            yield key, given_up[text]
