"""Rows that are at odds with themselves or with each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Ints, numbered
from core.files.matching import Matched
from core.files.parts import Part
from core.files.problems import Fault
from core.records.cohort import Assessments
from core.records.matching.hashing import answer_hashes, day_hashes, discharge_day_hashes, find
from core.records.matching.identity import plain_words
from core.records.validity import Contradiction, Flaw


def within_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    def fault(wrong: Bools, target: Part, why: str) -> Fault:
        return Fault(np.flatnonzero(wrong & sound), matched.columns.get(target), why)

    # Without its date, a discharge that should decide the outcome could not.
    undated = matched.given(Part.DISPOSITION) & ~matched.given(Part.DISCHARGE_DATE)
    yield fault(
        undated & (table.outcome == UNKNOWN), Part.DISPOSITION, "The discharge has no discharge_date."
    )
    if matched.synthetic:
        unmarked = ~matched.given(Part.SYNTHETIC)
        yield fault(
            unmarked, Part.SYNTHETIC, "This row is not marked synthetic, as others are. Keep them apart."
        )


def between_rows(matched: Matched, table: Assessments, sound: Bools) -> Iterator[Fault]:
    """Every row of a contradiction is wrong, so that the order of rows cannot decide it."""
    sound = sound & shared(table.client)
    if not sound.any():
        return

    def differing(rows: Bools, groups: Bits, values: Bits | Ints, target: Part, why: str) -> Fault:
        some = np.flatnonzero(rows & sound)
        groups, values = groups[some], values[some]
        first = find(groups, groups)
        odd = np.flatnonzero(values != values[first])
        partner = np.full(len(some), UNKNOWN)  # for a group's first row, one that differs from it
        partner[first[odd]] = odd
        wrong = partner[first] != UNKNOWN
        others = some[np.where(values == values[first], partner[first], first)[wrong]]
        faulty, numbers = some[wrong], matched.grid.numbers[others]
        sound[faulty] = False

        def describe(row: int) -> str:
            return f"Row {numbers[np.searchsorted(faulty, row)]} has {why}."

        return Fault(faulty, matched.columns.get(target), describe)

    client, owner = table.client.astype(np.uint64), matched.owners
    for target, what in ((Part.NAME, "name"), (Part.BIRTH_DATE, "birth date")):
        coded = matched.coded(target)
        spellings, rows = np.unique(coded.rows[sound], return_inverse=True)
        values = np.zeros(len(table), np.int32)
        values[sound] = numbered(plain_words(coded.codes[place]) for place in spellings.tolist()).rows[rows]
        yield differing(matched.given(target), client, values, target, f"another {what} for this client id")

    assessed, day = table.assessed, day_hashes(owner, table.date)
    answers = answer_hashes(owner, table.date, table.answers)
    dated = assessed & ~np.isnat(table.date)
    yield differing(dated, day, answers, Part.CLIENT_ID, "other answers for this client on the same date")
    given = assessed & (table.outcome != UNKNOWN)
    yield differing(given, answers, table.outcome, Part.OUTCOME, "this assessment with the opposite outcome")
    placed, regions = assessed & (table.region != ""), numbered(table.region).rows
    yield differing(placed, answers, regions, Part.REGION, "this assessment in another region")
    left, disposition = matched.array(Part.DISCHARGE_DATE), matched.array(Part.DISPOSITION)
    ended, how = ~np.isnat(left) & (disposition != ""), numbered(disposition).rows
    days = discharge_day_hashes(owner, left, disposition)
    yield differing(ended, days, how, Part.DISPOSITION, "this discharge with another disposition")


def impossible_rows(matched: Matched, found: Mapping[int, Contradiction], all_rows: Ints) -> list[Fault]:
    """`found` is by row. `all_rows` are those, and the same clients' others."""
    client, by_column = matched.ids.rows, defaultdict(list)
    for row, each in found.items():
        dated = Part.ASSESSMENT_DATE if each.is_assessment else Part.DISCHARGE_DATE
        by_column[Part.BIRTH_DATE if each.flaw is Flaw.BEFORE_BIRTH else dated].append(row)
    culprit = {client[row]: matched.grid.numbers[row] for row in sorted(found, reverse=True)}

    def others(row: int) -> str:
        return f"Row {culprit[client[row]]} makes this client's history impossible."

    return [
        *(
            Fault(np.array(rows), matched.columns.get(part), lambda row: str(found[row]))
            for part, rows in by_column.items()
        ),
        Fault(np.setdiff1d(all_rows, list(found)), None, others),
    ]


def shared(client: Ints) -> Bools:
    """The rows whose client has others."""
    return np.asarray(np.bincount(client)[client] > 1)
