"""An instrument written back into its TOML, so that the file's comments and layout outlive a correction."""

from collections.abc import Mapping, MutableMapping
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace
from tomlkit.items import AoT

from core.instruments.instrument import Instrument, unchecked_instrument
from core.instruments.rule import Condition, Rule

_Plain = dict[str, Any]


def revised_text(toml: str, instrument: Instrument) -> str:
    """The text, with only those keys rewritten that make it this instrument."""
    document = tomlkit.parse(toml)
    _revise(document, _plain(unchecked_instrument(toml)), _plain(instrument))
    text = tomlkit.dumps(document)
    # TOML has many layouts. Whichever this was, the meaning matters more than the comments.
    return text if unchecked_instrument(text) == instrument else as_toml(instrument)


def as_toml(instrument: Instrument) -> str:
    return tomlkit.dumps(_plain(instrument))


def with_conditions(rule: Rule, changed: Mapping[Condition, Condition]) -> Rule:
    """The rule, with some of its conditions replaced, however deeply they lie."""

    def swap(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(replace(changed.get(c, c), conditions=swap(c.conditions)) for c in conditions)

    levels = tuple(replace(level, conditions=swap(level.conditions)) for level in rule.levels)
    return replace(rule, exclusions=swap(rule.exclusions), conditions=swap(rule.conditions), levels=levels)


def _plain(instrument: Instrument) -> _Plain:
    plain: _Plain = msgspec.json.decode(msgspec.json.encode(instrument))
    return plain


def _revise(table: MutableMapping[str, Any], old: _Plain, new: _Plain) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        before = old.get(key)
        if value == before:
            continue
        if isinstance(before, dict):
            _revise(table[key], before, value)
        elif key == "items" and isinstance(table[key], AoT):
            table[key] = _revised_items(table[key], before or [], value)
        elif isinstance(before, list) and len(before) == len(value) and isinstance(before[0], dict):
            for each in zip(table[key], before, value, strict=True):
                _revise(*each)
        else:
            table[key] = value


def _revised_items(tables: AoT, old: list[_Plain], new: list[_Plain]) -> AoT:
    """By id, since items may have been added or put in another order."""
    known = {item["id"]: (table, item) for table, item in zip(tables, old, strict=True)}
    revised = []
    for item in new:
        table, before = known.get(item["id"], (tomlkit.table(), {}))
        _revise(table, before, item)
        revised.append(table)
    return AoT(revised, parsed=True)
