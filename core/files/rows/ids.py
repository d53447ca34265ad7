"""Ids that would make a client who does not exist: a footer's words, or a known id spelled another way."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, compress

import numpy as np

from core.columns import Bools, numbered
from core.files.matching import Matched
from core.files.parts import Part
from core.files.problems import Fault
from core.files.values.cells import TOTALS
from core.records.cohort import Assessments, Clients
from core.records.matching.hashing import day_hashes, repeated
from core.records.matching.sameness import Person, given, id_keys

_PROSE = frozenset(" :=()*")
_DIGIT = re.compile("[0-9]")
_NO_CLIENT = "This looks like a footer or a summary, not a client: its id is unlike the others."
_FOOTER_ROWS, _FEWEST_IDS = 5, 3


def has_digits(ids: Sequence[str]) -> list[bool]:
    return list(map(bool, map(_DIGIT.search, ids)))


def stray_ids(ids: Sequence[str], proven: Bools) -> Bools:
    """Those that are words, where the ids of the `proven` clients are not."""
    stray = np.zeros(len(ids), bool)
    if proven.any() and not proven.all():
        usual = list(compress(ids, proven.tolist()))
        marks, digits = _PROSE.difference("".join(usual)), all(map(_DIGIT.search, usual))
        others = compress(ids, (~proven).tolist())
        stray[~proven] = [not marks.isdisjoint(i) or (digits and not _DIGIT.search(i)) for i in others]
    return stray


def namesakes(clients: Clients) -> Bools:
    """Those whose name and birth date an earlier client has too."""
    found = given(clients.name) & given(clients.birth_date)
    hashes = day_hashes(numbered(clients.name[found]).rows, clients.birth_date[found])
    found[found] = repeated(hashes)
    return found


def strays(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    dated = ~np.isnat(table.date) | matched.given(Part.DISCHARGE_DATE)
    if Part.CLIENT_ID in matched.columns:
        proven = np.zeros(len(matched.ids.codes), bool)
        proven[table.client[dated if dated.any() else table.assessed]] = True
        wrong = stray_ids(matched.ids.codes, proven)[table.client]
        wrong |= _odd_at_the_end(matched, dated | table.assessed)
        yield Fault(np.flatnonzero(wrong & sound), matched.columns[Part.CLIENT_ID], _NO_CLIENT)
    else:
        last = np.arange(len(table)) >= len(table) - _FOOTER_ROWS
        rows, assessed = np.flatnonzero(sound & ~dated & (last | ~table.assessed)), table.assessed
        lines = [
            cells[0].lower() in TOTALS or (not assessed[row] and len(cells) <= 2 and " " in cells[0])
            for row in rows.tolist()
            for cells in [list(filter(None, matched.grid.row(row))) or [""]]
        ]
        yield Fault(rows[np.array(lines, bool)], None, "This is a line of text or of totals, not a client.")


def _odd_at_the_end(matched: Matched, recorded: Bools) -> Bools:
    """A word such as Max under ids that all have digits, dated or not; or a count of rows by itself."""
    ids, client = matched.ids
    wrong, body = np.zeros(len(client), bool), max(_FEWEST_IDS, len(client) - _FOOTER_ROWS)
    usual = ids[: client[:body].max(initial=0) + 1]
    for row in range(body, len(client)):
        text = ids[client[row]]
        if not _DIGIT.search(text):
            wrong[row] = not matched.given(Part.NAME)[row] and all(has_digits(usual))
        elif not recorded[row] and sum(map(bool, matched.grid.row(row))) == 1:
            wrong[row] = not min(map(len, usual)) <= len(text) <= max(map(len, usual)) + 1
    return wrong


def respellings(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    """The rows of both spellings are wrong, so that their order decides nothing."""
    ids = matched.ids.codes
    if Part.CLIENT_ID not in matched.columns or len(set(keys := id_keys(ids))) == len(ids):
        return
    alike = defaultdict(list)
    for client, key in enumerate(keys):
        alike[key].append(client)
    pairs = [pair for clients in alike.values() for pair in combinations(clients[:10], 2)]
    names, births = matched.array(Part.NAME), matched.array(Part.BIRTH_DATE)
    people, visits = dict[int, Person](), defaultdict(set)
    rows = np.flatnonzero(sound & np.isin(table.client, pairs))
    for row, client in zip(rows.tolist(), table.client[rows].tolist(), strict=True):
        known = people.get(client, Person(ids[client], "", None))
        people[client] = Person(ids[client], known.name or names[row], known.birth_date or births[row].item())
        if table.answered[row]:
            visits[client].add((table.date[row].item(), table.answers[row]))
    other = {}
    for one, two in (pair for pair in pairs if people.keys() >= set(pair)):
        if people[one].is_respelled(people[two], same_assessment=bool(visits[one] & visits[two])):
            other[one], other[two] = ids[two], ids[one]
    yield Fault(
        rows[np.isin(table.client[rows], list(other))],
        matched.columns[Part.CLIENT_ID],
        lambda row: (
            f"Other rows have this client as “{other[int(table.client[row])]}”. Spell the id one way."
        ),
    )
