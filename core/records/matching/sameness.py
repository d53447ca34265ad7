"""What “the same record” means, to an import, a merge and a withdrawal alike.

Two records are the same if they agree in their identity. All else is a detail, which one of them may lack.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import date
from hashlib import blake2s
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Arrays, Bits, Bools, Dates, Ints, numbered
from core.records.cohort import AssessmentFacts, Clients
from core.records.matching.hashing import (
    answer_hashes,
    day_hashes,
    discharge_hashes,
    find,
    found_in,
    mixed,
    text_hashes,
)
from core.records.matching.identity import plain_words

SEVERAL = -2
_SPELLED_FREELY = ("name", "region", "assessor")
_ID_NOISE = re.compile(r"\.0*$|,00?$|[^\w\n.]|_|(?<![0-9.])(?<![0-9][, ])0+(?=[0-9])", re.MULTILINE)


class Sameness(NamedTuple):
    identity: tuple[str, ...]  # besides the client
    details: tuple[str, ...]

    def hashes(self, keys: Bits, records: Arrays) -> Bits:
        """Equal for the same records. `keys` are those of their clients."""
        if self is ASSESSMENT:
            return answer_hashes(keys, records["date"], records["answers"])
        return discharge_hashes(keys, records["date"], records["disposition"]) if self is DISCHARGE else keys

    def says_all_of(self, one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
        """Of two that are the same, whether the other has nothing to add."""
        return all(_covers(name, one[name], other[name]) for name in self.details)


CLIENT = Sameness((), ("name", "birth_date", "sex", "region"))
DISCHARGE = Sameness(("date", "disposition"), ())
ASSESSMENT = Sameness(("date", "answers"), tuple(f.name for f in fields(AssessmentFacts) if f.name != "date"))


def blank(like: NDArray[Any]) -> Any:
    return {"O": "", "M": np.datetime64("NaT")}.get(like.dtype.kind, UNKNOWN)


def given(values: NDArray[Any]) -> Bools:
    return np.asarray(~np.isnat(values) if values.dtype.kind == "M" else values != blank(values))


def completed(name: str, old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """A detail that is lacking is filled in, and a note gains the lines that it lacks."""
    values = np.where(given(old), old, new)
    if name == "note":
        for row in np.flatnonzero(given(new) & (values != new)).tolist():
            values[row] = _with_lines(old[row], new[row])
    return values


def differ(name: str, one: NDArray[Any], other: NDArray[Any]) -> Bools:
    """Where both give a detail, and the first does not already say what the other does."""
    found = np.asarray(given(one) & given(other) & (one != other))
    pairs = list(zip(one[found].tolist(), other[found].tolist(), strict=True))
    covered = {pair: _covers(name, *pair) for pair in set(pairs)}
    found[found] = [not covered[pair] for pair in pairs]
    return found


def detail_hashes(records: Bits, name: str, values: NDArray[Any]) -> Bits:
    """That these records have these values for a detail. Clinics store these, so they must not change."""
    if values.dtype.kind == "i":
        return mixed(records if name == "outcome" else mixed(records, text_hashes([name])), values)
    distinct, rows = np.unique(values, return_inverse=True) if values.dtype.kind == "M" else numbered(values)
    return mixed(records, text_hashes([f"{name} {value}" for value in distinct])[rows])


def statements(records: Bits, name: str, values: NDArray[Any]) -> Bits:
    """The hashes of all that is given. Each line of a note has its own."""
    records, values = records[rows := given(values)], values[rows]
    if name == "note":
        notes = [lines_of(note) for note in values]
        records = np.repeat(records, np.fromiter(map(len, notes), int))
        values = np.array([_short(line) for note in notes for line in note], object)
    return detail_hashes(records, name, values)


def only_stated(records: Bits, name: str, values: NDArray[Any], stated: Bits) -> NDArray[Any]:
    """The values without those, or the lines of a note, that are not among these statements."""
    rows, values = np.flatnonzero(given(values)), values.copy()
    stands = found_in(statements(records[rows], name, values[rows]), stated)
    if name != "note":
        values[rows[~stands]] = blank(values)
        return values
    verdicts = iter(stands.tolist())
    for row in rows.tolist():
        kept = [line for line in lines_of(values[row]) if next(verdicts)]
        if kept != lines_of(values[row]):
            values[row] = "\n".join(kept).strip()
    return values


def lines_of(note: str) -> list[str]:
    return [line.strip() for line in note.splitlines()]


def homes(owners: Bits, days: Dates, assessed: Bits, on: Dates, hashes: Bits) -> Ints:
    """The assessment that a detail on its own row is about: that of its day, or the client's only one.

    UNKNOWN if the client has none, and SEVERAL if it could be any of them.
    """
    first = find(owners, assessed)
    crowded = assessed[hashes != hashes[find(assessed, assessed)]]
    dated = np.where(np.isnat(days), UNKNOWN, find(day_hashes(owners, days), day_hashes(assessed, on)))
    return np.where(dated != UNKNOWN, dated, np.where(np.isin(owners, crowded), SEVERAL, first))


def id_keys(ids: Iterable[str]) -> list[str]:
    """Equal for ids that differ only as exports make them: in case, punctuation, leading zeros or `.0`."""
    keys, rest = list[str](), iter(ids)
    # Many at a time for speed, but not so many that the window's thread has to wait.
    while batch := [each.replace("\n", " ") for each in islice(rest, 10_000)]:
        keys += _ID_NOISE.sub("", "\n".join(batch).casefold()).split("\n")
    return keys


class Person(NamedTuple):
    client_id: str
    name: str
    birth_date: date | None

    @classmethod
    def at(cls, clients: Clients, row: int) -> "Person":
        return cls(clients.client_id[row], clients.name[row], clients.birth_date[row].item())

    def could_be(self, other: "Person") -> bool:
        """Under one id. What either lacks is no disagreement."""
        return all(self._agreements(other))

    def is_respelled(self, other: "Person", *, same_assessment: bool) -> bool:
        """Under two ids with one key. With nothing else to go by, 1017 is not 001017, but a17 is A17."""
        if agreements := self._agreements(other):
            return any(agreements)
        return same_assessment or self.client_id.casefold() == other.client_id.casefold()

    def _agreements(self, other: "Person") -> list[bool]:
        pairs = (plain_words(self.name), plain_words(other.name)), (self.birth_date, other.birth_date)
        return [ours == theirs for ours, theirs in pairs if ours and theirs]


def _covers(name: str, one: Any, other: Any) -> bool:
    if other in (one, "", None, UNKNOWN):
        return True
    if name == "note":
        return bool(_with_lines(one, other) == one)
    return name in _SPELLED_FREELY and plain_words(one) == plain_words(other)


def _short(line: str) -> str:
    """Hashes are made of all texts at once, each padded to the longest."""
    return line if len(line) < 32 else blake2s(line.encode(), digest_size=16).hexdigest()


def _with_lines(note: str, more: str) -> str:
    held = {"", *lines_of(note)}
    return "\n".join([note, *(line for line in lines_of(more) if line not in held)])
