"""Which column of a file plays which part."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

from core.files.parts import Part, Target
from core.instruments.instrument import Instrument
from core.records.matching.identity import fold

# How sure a match is. A surer column takes a part from a less sure one.
_CHOSEN, _NAMED, _DESCRIBED = 3, 2, 1
_DOUBTFUL = -1  # an item's id, with words that are not its label
# As we, pandas and R number a repeated name.
_REPEAT = re.compile(r"(.+?)( \([0-9]+\)|\.[0-9]+|\.\.\.[0-9]+)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|[0-9]+")
# Words that make a column something other than the item's answer at this assessment.
_TIME = re.compile(
    r"fu|follow.*|post|pre|before|after|base(line)?|bl|prev.*|prior|next|later|final|end|exit|dc|dis(ch.*)?"
    r"|adm.*|reassess.*|\w*[0-9]\w*|(month|year|week|visit|wave)s?"
)
_FLAG = re.compile(
    r"miss.*|flag|imp(uted)?|old|orig.*|raw|rev.*|recode.*|date|text|comments?|choice|diff"
    r"|change|delta|unk(nown)?|goal|target"
)
_CODE_RANGE = re.compile(r"[(\[][0-9]+ ?[-–/] ?[0-9]+[)\]]|[0-9]+ ?days")
_TICKED_YES = "___1"  # REDCap's column for the box with code 1
CONTINUED = " (continued"


def is_a_flag(word: str) -> bool:
    return bool(_FLAG.fullmatch(word))


def is_a_time(word: str) -> bool:
    return bool(_TIME.fullmatch(word))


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

    def settled(self, name: str) -> bool:
        return fold(name) in self._chosen

    def familiarity(self, row: Sequence[str]) -> int:
        """How well the row would serve as a header; 0 if it has no name that we know."""
        return sum(abs(sureness) for sureness in dict(sorted(map(self._match, filter(None, row)))).values())

    def match(self, header: Sequence[str]) -> dict[Target, list[int]]:
        """For each target that the header has, the columns with the best claim to it."""
        claims = [self._match(name) for name in header]
        # Words of its own after each id describe the items, though not as our labels do.
        words = {
            name.casefold().removeprefix(target.casefold())
            for name, (target, sureness) in zip(header, claims, strict=True)
            if abs(sureness) == _DESCRIBED and target in self.instrument.position
        }
        described = len(words) * 2 > max(2, len(self.instrument.items))
        boxes = Counter(name.casefold().partition("___")[0] for name in header if "___" in name)
        for place, name in enumerate(header):
            # With a box for No too, an unticked Yes may be no answer at all.
            other_box = boxes[name.casefold().removesuffix(_TICKED_YES)] > 1 and not self.settled(name)
            if other_box or (claims[place][1] == _DOUBTFUL and not described):
                claims[place] = ("", 0)
        best = {target: sureness for target, sureness in sorted(claims) if target}
        return {t: [place for place, c in enumerate(claims) if c == (t, best[t])] for t in best}

    def likely(self, name: str) -> Part | None:
        """What a column that was not matched could well be."""
        words = " ".join(map(fold, _WORD.findall(name)))
        return next((part for part in reversed(Part) if part.likely and re.search(part.likely, words)), None)

    def split(self, name: str) -> tuple[Target, str] | None:
        """A target's name with a suffix or a prefix, as h2a_fu is: the target, and that affix."""
        key, known = name_key(name), self._known | {"date": (Part.ASSESSMENT_DATE, _DESCRIBED)}
        if (
            self.settled(name)
            or name.casefold() in self._known
            or (key in self._known and not _REPEAT.fullmatch(name))
        ):
            return None
        cuts = range(1, len(key))
        for base, affix in chain(((key[:-n], key[-n:]) for n in cuts), ((key[n:], key[:n]) for n in cuts)):
            if base in known:
                return known[base][0], affix.replace("followup", "fu")
        return None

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
            return self._by_id(name, described[1] or described[2], bracketed=bool(described[2]))
        return "", 0

    def _by_id(self, name: str, item_id: str, *, bracketed: bool) -> tuple[Target, int]:
        """The words beside an item's id may describe it, or may make it something else, as _fu does."""
        item = self.instrument.item(self._known[item_id][0])
        rest = name[: -len(item_id) - 2] if bracketed else name[len(item_id) :]
        if rest == _TICKED_YES and item.codes.keys() == {"0", "1"}:
            return item.id, _DESCRIBED
        label = list(map(fold, _WORD.findall(item.label)))
        words = [word for word in map(fold, _WORD.findall(_CODE_RANGE.sub("", rest))) if word not in label]
        if any(is_a_time(word) or is_a_flag(word) for word in words):
            return "", 0
        alike = any(word[:4] in fold(rest) for word in label if len(word) > 2)
        return item.id, _DESCRIBED if alike or bracketed else _DOUBTFUL

    @cached_property
    def _known(self) -> dict[str, tuple[Target, int]]:
        labels = {name_key(item.label): (item.id, _DESCRIBED) for item in self.instrument.items}
        others = {
            name_key(name): (part, _DESCRIBED) for part in Part for name in (part.heading, *part.other_names)
        }
        own = {key(n): (t, _NAMED) for key in (name_key, str.casefold) for t, n in self.names.items()}
        ids = {name_key(n): (item.id, _DESCRIBED) for item in self.instrument.items for n in item.other_ids}
        # SAS's transport files cut names short.
        short = {name_key(part.heading[:8]): (part, _DESCRIBED) for part in Part if part.table}
        return short | labels | others | ids | own

    @cached_property
    def _described(self) -> re.Pattern[str]:
        """An item's id with words after it, or in brackets after words."""
        ids = sorted((re.escape(item.id.casefold()) for item in self.instrument.items), key=len, reverse=True)
        return re.compile(rf"({'|'.join(ids)})[\W_]|.*[(\[]({'|'.join(ids)})[)\]]$")
