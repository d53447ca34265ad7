"""A few typical profiles. Each case belongs to the nearest, and a profile's members vote on its clients."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.columns import UNKNOWN, Bools, Ints
from core.errors import UserError
from core.prediction.features import Features
from core.prediction.methods.base import Method, Training, Voting
from core.prediction.methods.learned import Gallery, Profile, Resemblance
from core.prediction.methods.traits import traits
from core.prediction.methods.weighted import WeightedKnn, learn_nearness
from core.prediction.points.model import FARTHEST
from core.prediction.points.search import Nearness
from core.prediction.points.variables import Levels, even_sample
from core.prediction.votes import Neighbours
from core.progress import Progress, part, quiet

MAX_PROFILES = 40
MIN_MEMBERS = 20
_SAMPLED_CASES = 1500
_BLOCK = 4096


class Prototypes(WeightedKnn):
    """A client has a profile once every item that has points is answered.

    Until then the nearest cases vote, as in weighted KNN. A profile that matched the first few answers
    would bring its members' other answers along, and with them a rate that says nothing of this client.
    """

    def __init__(self, training: Training, learned: Gallery) -> None:
        super().__init__(training, learned.nearness)
        self.learned, self.k, self._gallery = learned, MIN_MEMBERS, learned
        self._centres = np.array([profile.centre for profile in learned.profiles], np.uint8).T
        points = learned.nearness.points  # its combinations need every item
        self._needed = np.array(
            [t.variable.item != UNKNOWN and bool(points.combinations or any(t.points)) for t in points.terms]
        )
        self._home = _nearest(learned.nearness, self._centres, self.search.levels)

    def neighbours(self, client: Features, own: int = UNKNOWN) -> Neighbours:
        if (place := self._places(client)[0]) == UNKNOWN:
            return super().neighbours(client, own)
        ((levels, known, _),) = self.search.read(client)
        members = np.flatnonzero(self._home == place)
        members = members[members != own]
        distance = self.search.among(members, levels, known)
        return Neighbours.within(distance, int(distance.max()), members)

    def count(
        self, clients: Features, labels: Ints, kinds: int, own: Ints, progress: Progress = quiet
    ) -> Ints:
        place, labelled = self._places(clients), labels != UNKNOWN
        cells = self._home[labelled].astype(np.intp) * kinds + labels[labelled]
        counts = np.bincount(cells, minlength=len(self._gallery.profiles) * kinds).reshape(-1, kinds)[place]
        member = np.flatnonzero((own != UNKNOWN) & (self._home[own] == place) & labelled[own])
        counts[member, labels[own[member]]] -= 1
        rest = place == UNKNOWN
        counts[rest] = super().count(clients.take(rest), labels, kinds, own[rest], progress)
        return counts

    def resemblance(self, client: Features) -> Resemblance | None:
        place = int(self._places(client)[0])
        return None if place == UNKNOWN else self._resemblances[place]

    @cached_property
    def _resemblances(self) -> list[Resemblance]:
        profiles = self._gallery.profiles
        return [
            Resemblance(n, len(profiles), traits(self._gallery, each)) for n, each in enumerate(profiles, 1)
        ]

    def _places(self, clients: Features) -> Ints:
        """Each client's place in the gallery, or UNKNOWN."""
        places = np.full(len(clients), UNKNOWN)
        for levels, known, rows in self.search.read(clients):
            if known[self._needed].all():
                places[rows] = _nearest(self._gallery.nearness, self._centres, levels, known)
        return places


def learn_gallery(training: Training, progress: Progress = quiet) -> Gallery:
    total = len(training.outcome)
    if total < MIN_MEMBERS:
        raise UserError(
            f"A profile stands for at least {MIN_MEMBERS} clients with a known outcome, and there are only"
            f" {total} to learn from. Prototypes need {MIN_MEMBERS - total} more."
        )
    nearness = learn_nearness(training, part(progress, 0, 0.5))
    levels = training.reader.levels(nearness.points.variables)
    # Fewer cases get fewer profiles, so that their outcome rates are not mostly chance.
    wanted = min(MAX_PROFILES, math.isqrt(total) // 2)
    sample = levels[:, even_sample(levels, training.outcome, _SAMPLED_CASES)]
    centres = _medoids(nearness, sample, wanted, part(progress, 0.5, 1))
    while True:
        home = _nearest(nearness, centres, levels)
        sizes = np.bincount(home, minlength=centres.shape[1])
        if sizes.min() >= MIN_MEMBERS:
            break
        centres = np.delete(centres, sizes.argmin(), axis=1)

    def profile(centre: list[int], members: Bools) -> Profile:
        columns = zip(nearness.points.variables, levels[:, members], strict=True)
        counts = tuple(tuple(np.bincount(level, minlength=v.spare + 1).tolist()) for v, level in columns)
        return Profile(tuple(centre), int(members.sum()), int(training.outcome[members].sum()), counts)

    profiles = [profile(centre, home == place) for place, centre in enumerate(centres.T.tolist())]
    return Gallery(nearness, tuple(sorted(profiles, key=lambda each: -Fraction(each.positive, each.size))))


def _medoids(nearness: Nearness, sample: Levels, wanted: int, progress: Progress) -> Levels:
    """Real cases, each the one that most shortens the others' way to their nearest.

    Each is then chosen once more, in view of all the rest.
    """
    distances = nearness.between(sample, sample)
    chosen: list[int] = []
    for done in range(2 * wanted):
        progress(done / wanted / 2)
        if len(chosen) == wanted:
            del chosen[0]
        nearest = distances[chosen].min(axis=0, initial=FARTHEST)
        chosen.append(np.minimum(distances, nearest).sum(axis=1, dtype=np.int32).argmin())
    return sample[:, np.unique(chosen)]


def _nearest(nearness: Nearness, centres: Levels, levels: Levels, known: Bools | None = None) -> Ints:
    """Each client's nearest centre. Of equally near ones it takes that of the lowest levels, in any order.

    Without `known`, they are cases.
    """
    order = np.lexsort(centres).astype(np.int8)
    blocks = (levels[:, start : start + _BLOCK] for start in range(0, levels.shape[1], _BLOCK))
    return np.concatenate(
        [order[nearness.between(centres[:, order], b, known).argmin(axis=0)] for b in blocks]
    )


_VOTING = Voting(learn_gallery, Prototypes)
PROTOTYPES = Method("prototypes", _VOTING.fit, _VOTING, reads_age=True)
