"""Which column of a file plays which part."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from core.files.parts import Part, Target
from core.instruments.instrument import Instrument
from core.records.identity import fold

# How sure a match is. A surer column takes a part from a less sure one.
_CHOSEN, _NAMED, _DESCRIBED = 3, 2, 1
_REPEAT = re.compile(
    r"(.+?)( \([0-9]+\)|\.[0-9]+|\.\.\.[0-9]+)"
)  # as we, pandas and R number a repeated name


def name_key(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))


class Headings:
    """The column names of one instrument's files."""

    def __init__(self, instrument: Instrument, chosen: Mapping[str, str] | None = None) -> None:
        self.instrument = instrument
        # The user's own matches: a column's folded name to its target, or to "" for none.
        targets = {target: target for target in ("", *self.names)}
        self._chosen = {name: targets[t] for name, t in (chosen or {}).items() if t in targets}

    @cached_property
    def names(self) -> dict[Target, str]:
        """Each target's own heading, as an export writes it."""
        items: dict[Target, str] = {item.id: item.id for item in self.instrument.items}
        taken = {name_key(item) for item in items}
        own = {"outcome": self.instrument.outcome.column} | {
            str(p): n for p, n in self.instrument.columns.items()
        }
        parts = {part: own.get(part.heading, part.heading) for part in Part}
        return items | {t: f"client_{name}" if name_key(name) in taken else name for t, name in parts.items()}

    def target(self, name: str) -> Target | None:
        """The target that a user means by a name."""
        return next((part for part in Part if part.heading == name), self._guess(name)[0] or None)

    def familiarity(self, row: Sequence[str]) -> int:
        return sum(dict(self._match(name) for name in row if name).values())

    def match(self, header: Sequence[str]) -> dict[Target, list[int]]:
        """For each target that the header has, the columns with the best claim to it."""
        claims = [self._match(name) for name in header]
        best = {target: sureness for target, sureness in sorted(claims) if target}
        return {t: [place for place, c in enumerate(claims) if c == (t, best[t])] for t in best}

    def _match(self, name: str) -> tuple[Target, int]:
        guess = self._guess(name)
        overruled = fold(name) in self._chosen and guess[0] != Part.SYNTHETIC
        return (self._chosen[fold(name)], _CHOSEN) if overruled else guess

    def _guess(self, name: str) -> tuple[Target, int]:
        for key in (name.casefold(), name_key(name)):
            if key in self._known and not (_REPEAT.fullmatch(name) and key != name.casefold()):
                return self._known[key]
        if repeat := _REPEAT.fullmatch(name):
            return self._guess(repeat[1])
        if described := self._described.match(name.casefold()):
            return self._known[described[1] or described[2]][0], _DESCRIBED
        return "", 0

    @cached_property
    def _known(self) -> dict[str, tuple[Target, int]]:
        labels = {name_key(item.label): (item.id, _DESCRIBED) for item in self.instrument.items}
        others = {
            name_key(name): (part, _DESCRIBED) for part in Part for name in (part.heading, *part.other_names)
        }
        own = {key(n): (t, _NAMED) for key in (name_key, str.casefold) for t, n in self.names.items()}
        ids = {name_key(n): (item.id, _DESCRIBED) for item in self.instrument.items for n in item.other_ids}
        return labels | others | ids | own

    @cached_property
    def _described(self) -> re.Pattern[str]:
        """An item's id with words after it, or in brackets after words."""
        ids = sorted((re.escape(item.id.casefold()) for item in self.instrument.items), key=len, reverse=True)
        return re.compile(rf"({'|'.join(ids)})[\W_]|.*[(\[]({'|'.join(ids)})[)\]]$")
