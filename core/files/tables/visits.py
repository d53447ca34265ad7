"""Follow-ups that stand in further columns, such as h2a_fu, put on rows of their own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from core.columns import Coded, Ints, numbered
from core.files.headings import Headings, is_a_flag
from core.files.parts import Part, Target
from core.files.tables.grid import Grid
from core.files.values.date_parsing import is_blank
from core.records.cohort import Clients

Visit = dict[Target, int]  # its columns
_FEWEST_ITEMS = 3
_FIRST = ("baseline", "base", "bl", "pre", "adm", "admission", "t0")  # wherever its columns stand


def further_visits(header: Sequence[str], headings: Headings) -> dict[str, Visit]:
    """By their suffix or prefix, the sets of columns that repeat the items."""
    found: dict[str, Visit] = defaultdict(dict)
    for place, name in enumerate(header):
        if (split := headings.split(name)) and not is_a_flag(split[1]):
            found[split[1]].setdefault(split[0], place)
    items = headings.instrument.position
    fewest = min(_FEWEST_ITEMS, len(items))
    return {affix: visit for affix, visit in found.items() if len(visit.keys() & items.keys()) >= fewest}


def stacked(grid: Grid, headings: Headings) -> Grid:
    """Only visits with a date are taken, since nothing else can put them in order."""
    found = further_visits(grid.header, headings)
    visits = [found[affix] for affix in sorted(found, key=lambda affix: affix not in _FIRST)]
    taken = {place for visit in visits for place in visit.values()}
    claims = headings.match(["" if place in taken else name for place, name in enumerate(grid.header)])
    first = {target: places[0] for target, places in claims.items()}
    if visits and not first.keys() & headings.instrument.position.keys():
        first |= visits.pop(0)  # the first assessment has a suffix too
    visits = [first, *(visit for visit in visits if Part.ASSESSMENT_DATE in visit)]
    if len(visits) == 1:
        return grid
    if Part.OUTCOME not in first:  # one that is noted at a follow-up is not that of the follow-up
        visits = [{t: place for t, place in visit.items() if t != Part.OUTCOME} for visit in visits]

    rows = [np.arange(len(grid)), *(_attended(grid, visit) for visit in visits[1:])]
    home = {target: place for visit in reversed(visits) for target, place in visit.items()}
    moved = {place: home[target] for visit in visits for target, place in visit.items()}
    kept = [place for place in range(len(grid.header)) if moved.get(place, place) == place]
    targets = {place: target for target, place in home.items()}

    def column(place: int) -> Coded:
        target = targets.get(place)
        usual = first.get(target or "") if _holds_for_all_visits(target) else None
        places = [
            visit.get(target, usual) if target else place if visit is visits[0] else None for visit in visits
        ]
        return _joined([_taken(grid, each, some) for each, some in zip(places, rows, strict=True)])

    new = {old: kept.index(moved.get(old, old)) for old in range(len(grid.header))}
    traits = replace(
        grid.traits,
        labels={new[old]: labels for old, labels in sorted(grid.traits.labels.items(), reverse=True)},
        scores={new[old]: scores for old, scores in sorted(grid.traits.scores.items(), reverse=True)},
        uncalculated={new[old] for old in grid.traits.uncalculated if old in new},
    )
    return replace(
        grid,
        header=[headings.names[targets[p]] if p in taken and p in targets else grid.header[p] for p in kept],
        columns=list(map(column, kept)),
        numbers=grid.numbers[np.concatenate(rows)],
        traits=traits,
        visit=np.repeat(np.arange(len(rows)), list(map(len, rows))),
        visit_headings=[{new[place]: grid.header[place] for place in visit.values()} for visit in visits],
    )


def _holds_for_all_visits(target: Target | None) -> bool:
    return isinstance(target, Part) and (target.table in (Clients, None) or target is Part.REGION)


def _attended(grid: Grid, visit: Mapping[Target, int]) -> Ints:
    """The rows in which the visit says anything of its own."""
    columns = (grid.columns[place] for t, place in visit.items() if not _holds_for_all_visits(t))
    said = (np.array([not is_blank(text) for text in codes], bool)[rows] for codes, rows in columns)
    return np.flatnonzero(reduce(np.logical_or, said))


def _taken(grid: Grid, place: int | None, rows: Ints) -> Coded:
    if place is None:
        return Coded([""], np.zeros(len(rows), np.uint8))
    return Coded(grid.columns[place].codes, grid.columns[place].rows[rows])


def _joined(columns: Sequence[Coded]) -> Coded:
    values, places = numbered(text for column in columns for text in column.codes)
    starts = np.cumsum([0, *(len(column.codes) for column in columns)]).tolist()
    return Coded(
        values, np.concatenate([places[start:][c.rows] for start, c in zip(starts, columns, strict=False)])
    )
