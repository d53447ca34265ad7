"""The cases under evaluation, and how they are split so that nobody is predicted from themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.columns import Bits, Ints, Texts, factorize
from core.errors import UserError
from core.evaluation.settings import Settings
from core.numbers import counted
from core.prediction.methods import METHODS
from core.prediction.methods.base import Predictions, Training
from core.progress import Progress, part
from core.records.cases import Cases, select_cases
from core.records.cohort import Cohort
from core.records.hashing import scramble

NO_REGION = "(no region)"


class TooFewError(UserError):
    """There are too few cases for K."""


class RegionsError(UserError):
    """Regions cannot be held out, though cross-validation may do."""


@dataclass(frozen=True, eq=False)
class Groups:
    labels: list[str]
    member: Ints  # each case's place among the labels

    @classmethod
    def of(cls, texts: Texts, blank: str) -> "Groups":
        """In the order that people expect: 2 before 10, and the blank ones last."""
        names, member = factorize(texts)
        order = sorted(range(len(names)), key=lambda n: (not names[n], _natural(names[n])))
        return cls([names[n] or blank for n in order], np.argsort(order)[member])

    @cached_property
    def rows(self) -> list[Ints]:
        ends = np.bincount(self.member, minlength=len(self.labels)).cumsum()
        return np.split(np.argsort(self.member, kind="stable"), ends[:-1])


@dataclass(frozen=True, eq=False)
class Fold:
    label: str
    held_out: Ints
    training: Training


@dataclass(frozen=True, eq=False)
class Study:
    cohort: Cohort
    settings: Settings
    cases: Cases
    left_out: dict[str, int]  # numbers of clients, by reason

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings, today: date) -> "Study":
        cases, census = select_cases(cohort, today)
        left_out = census.left_out
        if settings.start or settings.end:
            first, last = np.datetime64(settings.start or date.min), np.datetime64(settings.end or date.max)
            undated = int(np.count_nonzero(np.isnat(cases.date)))
            cases = cases.take((cases.date >= first) & (cases.date <= last))
            outside = census.cases - undated - len(cases)
            dropped = {"assessed outside the chosen dates": outside, "no assessment date": undated}
            left_out |= {reason: count for reason, count in dropped.items() if count}
        if len(cases) < settings.k:
            reasons = "".join(f" Left out, {reason}: {count:,}." for reason, count in left_out.items())
            raise TooFewError(
                f"K = {settings.k:,} needs {counted(settings.k - len(cases), 'more client')} with a complete"
                f" assessment and a known outcome: so far, {len(cases):,}.{reasons}"
            )
        return cls(cohort, settings, cases, left_out)

    @cached_property
    def regions(self) -> Groups:
        return Groups.of(self.cases.region, NO_REGION)

    @property
    def whole(self) -> Training:
        """Every case, as a published reference learns from them."""
        return self._training(slice(None))

    def folds(self, repeat: int = 0) -> Iterator[Fold]:
        """Under the paper protocol, each `repeat` draws other samples."""
        size = self.settings.sample
        for number, (label, held_out) in enumerate(zip(self.parts.labels, self.parts.rows, strict=True)):
            rows = np.flatnonzero(self.parts.member != number)
            if size is not None and size < len(rows):
                lots = self._lots(len(rows), repeat, number)
                rows = rows[lots <= np.partition(lots, size - 1)[size - 1]]
            yield Fold(label, held_out, self._training(rows))

    @cached_property
    def parts(self) -> Groups:
        """The groups that are held out in turn."""
        count, k = self.settings.folds, self.settings.k
        # Clients of no region may well be of the only one, and are often a handful.
        if count is None and len(set(self.regions.labels) - {NO_REGION}) < 2:
            raise RegionsError(
                "No more than one region is recorded for these clients, so there are no other regions to"
                " predict it from."
            )
        parts = self.regions if count is None else self._random_parts(min(count, len(self.cases)))
        sizes = np.bincount(parts.member)
        if (others := len(self.cases) - int(sizes.max())) < k:
            largest = f"region {parts.labels[sizes.argmax()]}" if count is None else "a fold"
            raise (RegionsError if count is None else TooFewError)(
                f"Holding out {largest} leaves {counted(others, 'client')} to predict it from,"
                f" and K = {k:,} needs {k - others:,} more."
            )
        return parts

    def predict(self, method: str, progress: Progress, repeat: int = 0) -> Predictions:
        """Each case's prediction by a model that learned only from other folds."""
        call, probability = np.zeros(len(self.cases), bool), None
        for fold, step in zip(self.folds(repeat), steps(progress, len(self.parts.labels)), strict=True):
            model = METHODS[method].fit(fold.training, part(step, 0, 0.8))
            predicted = model.predict(self._everyone.features.take(fold.held_out), part(step, 0.8, 1))
            call[fold.held_out] = predicted.call
            if predicted.probability is not None:
                probability = np.zeros(len(call)) if probability is None else probability
                probability[fold.held_out] = predicted.probability
        return Predictions(call, probability)

    def _training(self, rows: Ints | slice) -> Training:
        settings, outcome = self.settings, self.cases.outcome[rows]
        threshold = settings.threshold
        if threshold is None:
            own = Fraction(int(np.count_nonzero(outcome)), len(outcome))
            threshold = own if settings.sample is None else self.cases.base_rate
        return replace(self._everyone.take(rows), threshold=threshold)

    @cached_property
    def _everyone(self) -> Training:
        settings = self.settings
        return Training.of(
            self.cohort.instrument, self.cases, self.cases.base_rate, settings.k, settings.seed
        )

    def _random_parts(self, count: int) -> Groups:
        """Dealt out like cards, one outcome after the other, so that every fold has the same base rate."""
        member = np.zeros(len(self.cases), np.intp)
        member[np.lexsort((self._lots(len(member)), self.cases.outcome))] = np.arange(len(member)) % count
        return Groups([f"Fold {number + 1}" for number in range(count)], member)

    def _lots(self, count: int, *draw: int) -> Bits:
        """Distinct random numbers. Unlike numpy's generators, these are the same in every release."""
        state = np.zeros(1, np.uint64)
        for number in (self.settings.seed, *draw):
            state = scramble(state + np.uint64(number + 1))
        return scramble(np.add(state, np.arange(count, dtype=np.uint64)))


def steps(progress: Progress, count: int) -> Iterator[Progress]:
    """A callback for each of `count` equal steps. Each reports its start, and so can be cancelled there."""
    for done in range(count):
        progress(done / count)
        yield part(progress, done / count, (done + 1) / count)


def _natural(name: str) -> list[str | int]:
    pieces = re.split("([0-9]{1,18})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
