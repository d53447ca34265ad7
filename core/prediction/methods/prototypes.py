"""A few typical profiles. Each case belongs to the nearest, and a profile's members vote on its clients."""

import math
from fractions import Fraction

import msgspec
import numpy as np

from core.columns import UNKNOWN, Bits, Bools, Ints
from core.errors import UserError
from core.instruments.answers import Pattern
from core.prediction.methods.base import ByPattern, Method, Training, Voting
from core.prediction.methods.learned import Gallery, Profile, Weights
from core.prediction.methods.patterns import Patterns, unpack
from core.prediction.methods.weighted import WeightedKnn
from core.prediction.methods.weighted_distance import Nearness, learn_weights, nearest_first
from core.prediction.methods.words import resemblance
from core.prediction.votes import Votes
from core.progress import Progress, part, quiet

MAX_PROFILES = 40
MIN_MEMBERS = 20
_SAMPLED_CASES = 1500


class Prototypes:
    """A client has a profile once every item that has weight is answered.

    Until then the nearest cases vote, as in weighted KNN. A profile that matched the first few answers
    would bring its members' other answers along, and with them a rate that says nothing of this client.
    """

    k = MIN_MEMBERS

    def __init__(self, learned: Gallery, training: Training) -> None:
        self.learned, self._instrument, self._outcome = learned, training.instrument, training.outcome
        provisional = Weights(learned.weights, max(MIN_MEMBERS, len(training.pattern) // MAX_PROFILES))
        self._until_then = WeightedKnn(provisional, training.pattern, training.outcome)
        self._cases = self._until_then.cases
        self._centres = np.array([profile.pattern for profile in learned.profiles], np.uint64)
        self._member_of = _nearest(self._cases.nearness, self._centres, self._cases.pattern)

    def vote(
        self, present: Bits, answered: Bits | None = None, own: Ints | None = None, progress: Progress = quiet
    ) -> Votes:
        answered = np.full_like(present, ~np.uint64(0)) if answered is None else answered
        own = np.full(len(present), UNKNOWN) if own is None else own
        place = self._places(present, answered, part(progress, 0, 0.5))
        votes = self._until_then.vote(present, answered * (place == UNKNOWN), own, part(progress, 0.5, 1))
        for number, profile in enumerate(self.learned.profiles):
            votes.voters[place == number], votes.positive[place == number] = profile.size, profile.positive
        member = (own != UNKNOWN) & (self._member_of[self._cases.place[own]] == place)
        return Votes(votes.voters - member, votes.positive - (member & self._outcome[own]))

    def neighbours(self, client: Pattern, own: int = UNKNOWN) -> Ints:
        """The members who vote: nearest the client first, tied ones in the cases' own order."""
        if (place := self._place(client)) == UNKNOWN:
            return self._until_then.neighbours(client, own)
        members = self._member_of == place
        distance = self._cases.nearness.between(self._cases.pattern, np.array([client.present], np.uint64))
        radius = int(distance[members].max())
        distance[~members] = radius + 1
        return nearest_first(distance, self._cases.place, radius, own)

    def remark(self, client: Pattern) -> str:
        if (place := self._place(client)) == UNKNOWN:
            return "No profile yet, so the nearest past clients vote."
        return resemblance(self._instrument, self.learned, place)

    def _place(self, client: Pattern) -> int:
        present, answered = (np.array([bits], np.uint64) for bits in client)
        return int(self._places(present, answered, quiet)[0])

    def _places(self, present: Bits, answered: Bits, progress: Progress) -> Ints:
        """Each client's place in the gallery, or UNKNOWN."""
        nearness, places = self._cases.nearness, np.full(len(present), UNKNOWN)
        ready = (nearness.counted & ~answered == 0) & (answered != 0)
        if ready.any():
            places[ready] = _nearest(nearness, self._centres, present[ready], progress)
        return places


def learn_gallery(training: Training, progress: Progress = quiet) -> Gallery:
    total = len(training.pattern)
    if total < MIN_MEMBERS:
        raise UserError(
            f"A profile stands for at least {MIN_MEMBERS} clients with a known outcome, and there are only"
            f" {total} to learn from. Prototypes need {MIN_MEMBERS - total} more."
        )
    nearness = Nearness(learn_weights(training, part(progress, 0, 0.5)))
    cases = Patterns.of(training.pattern & nearness.counted, training.outcome)
    # Fewer cases get fewer profiles, so that their outcome rates are not mostly chance.
    wanted = min(MAX_PROFILES, math.isqrt(total) // 2)
    centres = _medoids(nearness, cases, wanted, training.seed, part(progress, 0.5, 1))
    while True:
        member_of = _nearest(nearness, centres, cases.pattern)
        sizes = np.bincount(member_of, cases.size, len(centres))
        if sizes.min() >= MIN_MEMBERS:
            break
        centres = np.delete(centres, sizes.argmin())

    member_of = member_of[np.searchsorted(cases.pattern, training.pattern & nearness.counted)]
    profiles = [_profile(training, centre, member_of == n) for n, centre in enumerate(centres.tolist())]
    profiles.sort(key=lambda profile: -Fraction(profile.positive, profile.size))
    return Gallery(nearness.weights, tuple(profiles))


def _medoids(nearness: Nearness, cases: Patterns, wanted: int, seed: int, progress: Progress) -> Bits:
    """Real patterns, each the one that most shortens the cases' way to their nearest (PAM's first phase)."""
    drawn = cases.draw(_SAMPLED_CASES, seed)
    sample, times = cases.pattern[drawn > 0], drawn[drawn > 0].astype(np.float32)
    # Floats for speed. The sums are whole and under 2**24, so they are exact.
    distances = np.hstack(list(nearness.blocks(sample, sample))).astype(np.float32)
    nearest, chosen = np.full(len(sample), np.inf, np.float32), []
    for done in range(min(wanted, len(sample))):
        progress(done / wanted)
        chosen.append(np.argmin(np.minimum(distances, nearest) @ times))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return np.sort(sample[chosen])


def _nearest(nearness: Nearness, centres: Bits, pattern: Bits, progress: Progress = quiet) -> Ints:
    """Each pattern's nearest centre. Of equally near ones it takes the lowest pattern, in any order."""
    order = np.argsort(centres)
    blocks = nearness.blocks(centres[order], pattern, progress)
    return order.take(np.concatenate([block.argmin(axis=0) for block in blocks]))


def _profile(training: Training, centre: int, members: Bools) -> Profile:
    present = unpack(training.pattern[members], len(training.instrument.items))
    positive = int(np.count_nonzero(training.outcome[members]))
    return Profile(centre, len(present), positive, tuple(present.sum(axis=0).tolist()))


def _learn(training: Training, progress: Progress) -> bytes:
    return msgspec.json.encode(learn_gallery(training, progress))


def _build(training: Training, learned: bytes) -> ByPattern:
    return ByPattern(Prototypes(msgspec.json.decode(learned, type=Gallery), training))


_VOTING = Voting(_learn, _build)
PROTOTYPES = Method(
    "prototypes",
    "Prototypes",
    f"The nearest of at most {MAX_PROFILES} typical profiles.",
    _VOTING.fit,
    _VOTING,
)
