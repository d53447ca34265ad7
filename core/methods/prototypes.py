"""A few typical profiles. Each case belongs to the nearest, and a profile's members vote on its clients."""

import math
from fractions import Fraction

import msgspec
import numpy as np

from core.answers import Pattern
from core.columns import UNKNOWN, Bits, Bools, Ints
from core.errors import UserError
from core.methods.base import Method, Training, Voting
from core.methods.learned import Gallery, Profile
from core.methods.nearness import Nearness, learn_weights, nearest_first
from core.methods.patterns import Patterns, unpack
from core.methods.words import resemblance
from core.progress import Progress, part, quiet
from core.votes import Votes, by_answered

MAX_PROFILES = 40
MIN_MEMBERS = 20
_SAMPLED_CASES = 1500


class Prototypes:
    """While answers are missing, several profiles may be equally near; then the members of all vote."""

    k = MIN_MEMBERS

    def __init__(self, learned: Gallery, training: Training) -> None:
        self.learned, self._instrument, self._outcome = learned, training.instrument, training.outcome
        self._nearness = Nearness(learned.weights)
        self._centres = np.array([profile.pattern for profile in learned.profiles], np.uint64)
        self._pattern, self._place = np.unique(training.pattern & self._nearness.counted, return_inverse=True)
        self._member_of = _nearest(self._nearness, self._centres, self._pattern)

    def vote(
        self, present: Bits, answered: Bits | None = None, own: Ints | None = None, progress: Progress = quiet
    ) -> Votes:
        answered = np.full_like(present, ~np.uint64(0)) if answered is None else answered
        resembled = self._resembled(present, answered, progress)
        voters, positive = np.zeros((2, len(present)), np.int64)
        for profile, clients in zip(self.learned.profiles, resembled, strict=True):
            voters[clients] += profile.size
            positive[clients] += profile.positive
        if own is not None:
            known = np.flatnonzero(own != UNKNOWN)
            inside = known[resembled[self._member_of[self._place[own[known]]], known]]
            voters[inside] -= 1
            positive[inside] -= self._outcome[own[inside]]
        return Votes(voters, positive)

    def neighbours(self, client: Pattern, own: int = UNKNOWN) -> Ints:
        """The members who vote: nearest the client first, tied ones in the cases' own order."""
        present, answered = (np.array([bits], np.uint64) for bits in client)
        voting = self._resembled(present, answered)[:, 0].take(self._member_of)
        distance = self._nearness.between(self._pattern & answered, present & answered)
        radius = int(distance.max(where=voting, initial=0))
        distance[~voting] = radius + 1
        return nearest_first(distance, self._place, radius, own)

    def remark(self, client: Pattern) -> str:
        present, answered = (np.array([bits], np.uint64) for bits in client)
        places = np.flatnonzero(self._resembled(present, answered)).tolist()
        if len(places) != 1:
            return f"So far, equally near {len(places)} profiles, whose members all vote." if places else ""
        return resemblance(self._instrument, self.learned, places[0])

    def _resembled(self, present: Bits, answered: Bits, progress: Progress = quiet) -> Bools:
        """Whether each profile (row) votes on each client (column)."""
        nearness, centres = self._nearness, self._centres
        resembled = np.zeros((len(centres), len(present)), np.bool_)
        for mask, rows, step in by_answered(answered, progress):
            if not int(nearness.counted) & ~mask:  # then a client belongs to one profile, just as a case does
                resembled[_nearest(nearness, centres, present[rows], step), rows] = True
            else:
                blocks = nearness.blocks(centres & np.uint64(mask), present[rows] & np.uint64(mask), step)
                resembled[:, rows] = np.hstack([block == block.min(axis=0) for block in blocks])
        return resembled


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


def _build(training: Training, learned: bytes) -> Prototypes:
    return Prototypes(msgspec.json.decode(learned, type=Gallery), training)


_VOTING = Voting(_learn, _build)
PROTOTYPES = Method(
    "prototypes",
    "Prototypes",
    f"The nearest of at most {MAX_PROFILES} typical profiles.",
    _VOTING.fit,
    _VOTING,
)
