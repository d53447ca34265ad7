"""The cases nearest a client, by their points.

    distance = the differences in points, term by term and without sign  +  BALANCE × the gap in the totals

The first part finds clients who are alike. The second prefers those whose differences cancel out, or else a
rare client would be judged by neighbours who all lie on the commoner side of them. Only a shortlist is
measured, the cases nearest in total, and only on the heaviest terms, so a client costs the same however many
cases and items there are. Both steps take in all who tie, and run over what is known of the client.

Near either end of the totals fewer vote. Most of K would lie towards the middle, and pull the estimate there.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct, structs

from core.columns import UNKNOWN, Bools, Ints
from core.prediction.features import Features
from core.prediction.points.model import BALANCE, FARTHEST, Points, Sums
from core.prediction.points.variables import Levels, Reader
from core.prediction.votes import DEFAULT_K, Neighbours
from core.progress import Progress, quiet

_FEW = 24  # clients, for whom sorting the cases would cost more than it saves
_BLOCK_PAIRS = 1 << 17  # temporaries for so many stay in the processor's cache


class Nearness(Struct, frozen=True, tag_field="kind", tag="nearness"):
    points: Points
    k: int
    shortlist: int | None = None  # None for every case
    score_places: tuple[int, ...] = ()  # by level of the score, the last term; their differences count too
    minor: tuple[int, ...] = ()  # the terms that count only through the total

    def halvings(self, beyond: Ints) -> Ints:
        """How often K is halved, given how many others are as far out as a client, on the emptier side."""
        halvings: Ints = np.add(2 * beyond < self.k, 4 * beyond < self.k, dtype=int)
        return halvings

    def halved(self, times: int) -> "Nearness":
        if self.shortlist is None or self.k <= DEFAULT_K:
            return self
        k = max(DEFAULT_K, self.k >> times)
        return structs.replace(self, k=k, shortlist=self.shortlist * k // self.k)

    def places(self, levels: Levels) -> Sums:
        """Where each client (column) lies: a row of points for each term, and then any for the score."""
        points = self.points.of(levels)
        if not self.score_places:
            return points
        return np.vstack([points, np.array(self.score_places, np.int16).take(levels[-1])])

    def counted(self, known: Bools) -> list[int]:
        """The rows of `places` that can set two clients apart."""
        terms = self.points.terms
        rows = [
            row for row, term in enumerate(terms) if known[row] and any(term.points) and row not in self.minor
        ]
        return [*rows, len(terms)] if self.score_places and known[-1] else rows

    def between(self, cases: Levels, others: Levels, known: Bools | None = None) -> Sums:
        """From each case (row) to each of `others`: clients of whom that much is `known`, or else cases."""
        theirs = self.points.totals(others) if known is None else self.points.tempered(others, known)
        rows = self.counted(np.ones(len(cases), bool) if known is None else known)
        ones = _spots(self.points.totals(cases, known), self.places(cases)[rows])
        spots = _spots(theirs, self.places(others)[rows])
        return _distances(ones, spots, _room(spots))


class Search:
    def __init__(self, nearness: Nearness, cases: Reader) -> None:
        self.nearness, self._instrument = nearness, cases.instrument
        self._variables = nearness.points.variables
        self.levels = cases.levels(self._variables)
        self._places, self._size = nearness.places(self.levels), len(cases.clients)
        self._last = np.zeros(len(self._variables), bool), np.zeros(self._size, np.int16)
        self._combined = nearness.points.combined_in_parts(self.levels)

    def read(self, clients: Features) -> Iterator[tuple[Levels, Bools, Ints]]:
        """In groups of whom the same is known: their levels, what is known, and their rows."""
        reader = Reader(self._instrument, clients)
        levels = reader.levels(self._variables)
        for known, rows in reader.by_known(self._variables):
            yield levels.take(rows, axis=1), known, rows

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Neighbours:
        for levels, known, _ in self.read(client):
            return self._nearest(levels, known, own)
        return Neighbours.nobody()

    def among(self, rows: Ints, levels: Levels, known: Bools) -> Sums:
        """The distance from one client to each of these cases."""
        places, total = self.nearness.places(levels), self.nearness.points.tempered(levels, known)
        distance: Sums = BALANCE * abs(self._totals(known).take(rows) - total)
        for row in self.nearness.counted(known):
            distance += abs(self._places[row].take(rows) - places[row])
        return distance

    def count(
        self, clients: Features, labels: Ints, kinds: int, own: Ints | None, progress: Progress = quiet
    ) -> Ints:
        """See `Voter.count`."""
        counts, done = np.zeros((len(clients), kinds), np.int32), 0
        own = np.full(len(clients), UNKNOWN) if own is None else own
        for levels, known, rows in self.read(clients):
            first, same = self._alike(levels, own[rows], labels)
            found = np.zeros((len(first), kinds), np.int32)
            for some, cases, votes in self._blocks(levels[:, first], known, own[rows[first]]):
                progress(done / len(clients))
                found[some], done = _tally(votes, labels.take(cases), kinds), done + len(some)
            counts[rows] = found[same]
        return counts

    def _alike(self, levels: Levels, own: Ints, labels: Ints) -> tuple[Ints, Ints]:
        """One client of each kind that must get the same counts, and each client's kind.

        Own cases need only be alike, or each of many equal clients would be measured against all the rest.
        """
        if (own != UNKNOWN).any():
            label = np.where(own == UNKNOWN, UNKNOWN - 1, labels[own]).astype(np.int32)
            levels = np.vstack([levels, self.levels[:, own], label[:, None].view(np.uint8).T])
        whole = np.ascontiguousarray(levels.T).view(f"S{len(levels)}").ravel()
        return np.unique(whole, return_index=True, return_inverse=True)[1:]

    def _nearest(self, levels: Levels, known: Bools, own: int) -> Neighbours:
        nearness, others = self.nearness, self._size - (own != UNKNOWN)
        if others < nearness.k:
            return Neighbours.nobody()
        gaps = self._totals(known) - nearness.points.tempered(levels, known)
        below, above = np.count_nonzero(gaps <= 0), np.count_nonzero(gaps >= 0)
        if own != UNKNOWN:
            below, above = below - (gaps[own] <= 0), above - (gaps[own] >= 0)
        nearness = nearness.halved(int(nearness.halvings(np.minimum(below, above))))
        np.abs(gaps, out=gaps)
        if own != UNKNOWN:
            gaps[own] = FARTHEST
        rows = np.flatnonzero(gaps <= _smallest(gaps, min(nearness.shortlist or nearness.k, others)))
        distance = self.among(rows, levels, known)
        radius = _smallest(distance, nearness.k)
        if nearness.shortlist is None and radius:
            # A distance is at least BALANCE times the gap, so nobody further off in total can be nearer.
            rows = np.flatnonzero(gaps <= radius // BALANCE)
            distance = self.among(rows, levels, known)
            radius = _smallest(distance, nearness.k)
        return Neighbours.within(distance, radius, rows)

    def _blocks(self, levels: Levels, known: Bools, own: Ints) -> Iterator[tuple[Ints, Ints, Bools]]:
        """Some clients at a time: those clients, some cases, and which of the cases vote on each client."""
        nearness, size = self.nearness, self._size
        if len(own) <= _FEW or size <= nearness.k or nearness.shortlist is None:
            for client in range(len(own)):
                cases = self._nearest(levels[:, [client]], known, int(own[client])).rows
                yield np.array([client]), cases, np.ones((1, len(cases)), bool)
            return
        order, rows = np.argsort(self._totals(known), kind="stable"), nearness.counted(known)
        totals, their_totals = self._totals(known)[order], nearness.points.tempered(levels, known)
        places = _spots(totals, self._places[rows].take(order, axis=1))
        theirs, room = _spots(their_totals, nearness.places(levels)[rows]), _room(places)

        listed, own_gaps = own != UNKNOWN, self._totals(known)[own] - their_totals
        below = np.searchsorted(totals, their_totals, "right") - (listed & (own_gaps <= 0))
        above = size - np.searchsorted(totals, their_totals) - (listed & (own_gaps >= 0))
        halvings = nearness.halvings(np.minimum(below, above))

        for times in np.unique(halvings).tolist():
            k, shortlist = nearness.halved(times).k, nearness.halved(times).shortlist or size
            reach = _reach(totals, their_totals, shortlist)
            own_listed = listed & (abs(own_gaps) <= reach)
            reach = np.where(own_listed, _reach(totals, their_totals, shortlist + 1), reach)
            starts = np.searchsorted(totals, their_totals - reach)
            ends = np.searchsorted(totals, their_totals + reach, "right")
            for some in _runs(np.flatnonzero(halvings == times), starts, ends):
                span = slice(starts[some].min(), ends[some].max())
                distances = _distances(theirs[:, some], places[:, span], room)
                # The two ends of the span are on some of these clients' shortlists and not on others'.
                edges = (starts[some] - span.start).tolist(), (ends[some] - span.start).tolist()
                for row, start, end in zip(distances, *edges, strict=True):
                    row[:start] = row[end:] = FARTHEST + 1
                if own_listed[some].any():
                    distances[order[span] == own[some, None]] = FARTHEST + 1
                wide = distances.astype(np.int32)  # which numpy partitions several times as fast
                wide.partition(k - 1, axis=1)
                yield some, order[span], distances <= wide[:, [k - 1]].astype(np.int16)

    def _totals(self, known: Bools) -> Sums:
        """Of every case. A key press changes one term at most, so they are mended from the last ones."""
        before, totals = self._last
        if np.count_nonzero(known) < np.count_nonzero(known != before):  # as when a new form is begun
            before, totals = np.zeros_like(known), np.zeros_like(totals)
        for row in np.flatnonzero(known != before):
            totals = totals + self._places[row] if known[row] else totals - self._places[row]
        self._last = known, totals  # replaced whole, for another thread may be reading
        if not self.nearness.points.complete(known):
            return totals
        return sum((points for needs, points in self._combined if known[needs].all()), totals)


def _runs(clients: Ints, starts: Ints, ends: Ints) -> Iterator[Ints]:
    """The clients, a few at a time whose shortlists overlap."""
    clients = clients[np.argsort(starts[clients], kind="stable")]
    while len(clients):
        first = clients[0]
        some = clients[: max(1, _BLOCK_PAIRS // (ends[first] - starts[first]))]
        yield (some := some[starts[some] < ends[first]])
        clients = clients[len(some) :]


def _spots(totals: Sums, places: Sums) -> Sums:
    """The distance between two clients (columns) is the sum of their differences in these."""
    return np.vstack([BALANCE * totals, places])


def _room(spots: Sums) -> Sums:
    """For `_distances` to any of these. Memory of this size is slow to come by afresh."""
    return np.empty(max(spots.size, 2 * _BLOCK_PAIRS * len(spots)), np.int16)


def _distances(ones: Sums, others: Sums, room: Sums) -> Sums:
    """In a few large steps, since threads take turns between steps, and each turn has its cost."""
    distances, step = np.empty((ones.shape[1], others.shape[1]), np.int16), len(room) // max(1, others.size)
    for start in range(0, len(distances), step):
        some = distances[start : start + step]
        apart = room[: len(ones) * some.size].reshape(len(ones), *some.shape)
        np.subtract(ones[:, start : start + step, None], others[:, None], out=apart)
        np.abs(apart, out=apart).sum(axis=0, dtype=np.int16, out=some)
    return distances


def _reach(totals: Sums, theirs: Sums, count: int) -> Sums:
    """The gap from each of `theirs` to the `count`th nearest of the sorted `totals`, or to the farthest."""
    count = min(count, len(totals))
    first = np.searchsorted(totals[: len(totals) - count] + totals[count:], 2 * theirs)
    reach: Sums = np.maximum(abs(totals[first] - theirs), abs(totals[first + count - 1] - theirs))
    return reach


def _smallest(values: Sums, rank: int) -> int:
    """The `rank`th smallest of values that are not negative. It is quick where that is near zero."""
    bound = 0
    while np.count_nonzero(near := values <= bound) < rank:
        bound = min(4 * bound + 3, FARTHEST)
    return int(np.partition(values[near].astype(np.int32), rank - 1)[rank - 1]) if bound else 0


def _tally(votes: Bools, labels: Ints, kinds: int) -> Ints:
    if kinds <= 2:
        # The bits are counted eight at a time.
        packed = np.packbits(votes, axis=1)
        wanted = np.packbits(labels == np.arange(kinds)[:, None], axis=1)
        counts: Ints = np.bitwise_count(packed[:, None] & wanted).sum(axis=2)
        return counts
    client, case = np.divmod(np.flatnonzero(votes & (labels != UNKNOWN)), len(labels))
    return np.bincount(client * kinds + labels[case], minlength=len(votes) * kinds).reshape(-1, kinds)
