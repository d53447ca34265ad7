"""Folding small groups into others, so that neither a table nor a subtraction gives a person away."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.columns import Bools, Ints, Texts

SMALLEST = 10  # clients, in any group that a report shows
ShownRegion = str | tuple[str, ...]  # several stand for one of these, or a small one that goes unnamed


def fold_groups(
    sizes: Sequence[int] | Ints,
    crossings: Sequence[Ints] = (),
    *,
    ordered: bool = False,
    positives: Ints | None = None,
) -> Ints:
    """For each group, the place of the group that it is shown with. `ordered` ones join a neighbour.

    Each of `crossings` counts the same clients by these groups (rows) and by others that are already shown.
    Afterwards any sum of these groups differs from any sum of those by no client, or by at least SMALLEST.
    So a region less its main assessor does not leave the one client whom a colleague saw.

    Given each group's `positives`, none is left with a single outcome, which would be each of its clients'.
    """
    sizes, host = np.asarray(sizes), np.arange(len(sizes))
    if positives is not None and positives.sum() in (0, sizes.sum()):
        positives = None  # no folding could hide it
    if not ordered and len(small := np.flatnonzero(sizes < SMALLEST)):
        host[small] = small[0]
    while True:
        hosts, member = np.unique(host, return_inverse=True)
        totals = _summed(sizes, member)
        telling = totals < SMALLEST
        if positives is not None:
            telling |= _summed(positives, member) % totals == 0
        crossed = [_summed(table, member) for table in crossings]
        sides = _exposed(totals, telling, crossed) if len(hosts) > 1 else None
        if sides is None:
            return host
        if ordered:
            steps = np.flatnonzero(np.diff(sides[0]))
            first = steps[(totals[steps] + totals[steps + 1]).argmin()]
            pair = hosts[[first, first + 1]]
        else:
            pair = hosts[[np.flatnonzero(side)[totals[side].argmin()] for side in sides]]
        host[np.isin(host, pair)] = pair.min()


def shown_regions(regions: Texts) -> dict[str, ShownRegion]:
    """How each region may be shown beside one past client. A small one hides among others."""
    sizes = Counter(sorted(regions.tolist()))
    hosts = dict(zip(sizes, fold_groups(list(sizes.values())).tolist(), strict=True))
    hiding = {hosts[region] for region, size in sizes.items() if size < SMALLEST}
    together = [region for region in sizes if hosts[region] in hiding]
    cover = tuple(region for region in together if region and sizes[region] >= SMALLEST)
    return {region: (cover or "") if region in together else region for region in sizes}


def _exposed(totals: Ints, telling: Bools, crossings: Sequence[Ints]) -> tuple[Bools, Bools] | None:
    """A group that is `telling` alone, or some whose sum gives a few clients away; and their cover."""
    count = len(totals)
    if telling.any():
        alone = np.arange(count) == np.flatnonzero(telling)[totals[telling].argmin()]
        return alone, ~alone
    for table in crossings:
        links = np.zeros((sum(table.shape),) * 2, np.int64)
        links[:count, count:], links[count:, :count] = table, table.T
        if (side := _thin_cut(links)) is not None:
            near = links[side | links[side].any(axis=0)].any(axis=0)
            return side[:count], (near & ~side)[:count]
    return None


def _thin_cut(links: Ints) -> Bools | None:
    """Nodes that are linked to the rest, but by less than SMALLEST (Nagamochi and Ibaraki's contraction)."""
    node = np.arange(len(links))
    while links.any():
        degree = links.sum(axis=1)
        if len(thin := np.flatnonzero((degree > 0) & (degree < SMALLEST))):
            side: Bools = node == thin[0]
            return side
        # Taken in order of attachment to those before, a firmly attached node cannot be cut from the last.
        attached, joins, current = np.zeros(len(links)), np.zeros(len(links), np.intp), -1
        for _ in links:
            best = attached.argmax()
            joins[best] = current = current + int(attached[best] < SMALLEST or current < 0)
            attached += links[best]
            attached[best] = -np.inf
        node, links = joins[node], _summed(_summed(links, joins).T, joins)
        np.fill_diagonal(links, 0)
    return None


def _summed(rows: Ints, member: Ints) -> Ints:
    sums = np.zeros((member.max() + 1, *rows.shape[1:]), np.int64)
    np.add.at(sums, member, rows)
    return sums
