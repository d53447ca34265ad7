"""The cases under evaluation, and how they are split so that nobody is predicted from themselves."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from functools import cached_property, reduce
from itertools import compress

import numpy as np

from core.columns import Bits, Bools, Ints, Texts, factorize
from core.errors import UserError
from core.evaluation.settings import Settings
from core.instruments.answers import lacking, unpack
from core.instruments.instrument import Instrument
from core.numbers import counted
from core.prediction.forecast import Forecasts
from core.prediction.methods import METHODS
from core.prediction.methods.base import Predictions, Training
from core.prediction.methods.paper import CAP
from core.progress import Progress, part, side_by_side
from core.records.cases import Cases, Census, LeftOut, Span, select_cases
from core.records.cohort import Clients, Cohort
from core.records.matching.hashing import scramble

NO_REGION = "(no region)"
_MOST_AT_ONCE = 4  # folds, each of which holds a copy of the cases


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

    def without_empty(self) -> "Groups":
        used = np.bincount(self.member, minlength=len(self.labels)) > 0
        return Groups(list(compress(self.labels, used)), (used.cumsum() - 1)[self.member])

    @cached_property
    def rows(self) -> list[Ints]:
        ends = np.bincount(self.member, minlength=len(self.labels)).cumsum()
        return [*np.split(np.argsort(self.member, kind="stable"), ends)[: len(self.labels)]]


@dataclass(frozen=True, eq=False)
class Fold:
    label: str
    held_out: Ints
    training: Training


@dataclass(frozen=True, eq=False)
class Study:
    """It keeps none of the cohort's assessments, which take more memory than its cases."""

    instrument: Instrument
    synthetic: bool
    clients: Clients
    settings: Settings
    cases: Cases  # all who teach or are tested
    census: Census
    awaiting: Cases  # those who would be cases, but for an outcome

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings, today: date) -> "Study":
        cases, census, awaiting = select_cases(cohort, today, _chosen_dates(settings))
        if len(cases) < settings.k:
            raise TooFewError(_too_few(census, settings.k))
        return cls(cohort.instrument, cohort.synthetic, cohort.clients, settings, cases, census, awaiting)

    @cached_property
    def may_teach(self) -> Bools:
        day = self.settings.test_from
        return self.cases.date < np.datetime64(day) if day else np.ones(len(self.cases), bool)

    @cached_property
    def undecided(self) -> Bools:
        """Held-out cases that lack an item which only the rule reads.

        Even where it could call them without: it can more often say no than yes, so those are no fair sample.
        """
        return reduce(np.logical_or, self._lacking.values(), np.zeros_like(self._is_held_out))

    @cached_property
    def _lacking(self) -> dict[str, Bools]:
        instrument = self.instrument
        items = [item for item in instrument.rule_items if not item.similarity]
        columns = unpack(instrument, self.cases.answers) if items else []
        return {item.id: self._is_held_out & lacking(instrument, columns, item) for item in items}

    @cached_property
    def is_tested(self) -> Bools:
        """Every method is measured on the same clients, so not on the undecided. They still vote."""
        tested = self._is_held_out & ~self.undecided
        if self.sampled:  # cases are in a shuffled order, so the first ones are a fair sample
            tested[self.settings.most_tested :] = False
        if not tested.any():
            raise TooFewError(
                f"The {self.instrument.protocol.name} needs all of its items, and every client to be "
                f"tested lacks one: {', '.join(i for i, rows in self._lacking.items() if rows.any())}. "
                "If you do not collect such an item, take it out of the instrument's rule."
                if self.undecided.any()
                else f"No client assessed on or after {self.settings.test_from} has a known outcome yet."
            )
        return tested

    @cached_property
    def tested(self) -> Cases:
        return self.cases if self.is_tested.all() else self.cases.take(self.is_tested)

    @cached_property
    def regions(self) -> Groups:
        """Of the tested cases."""
        return self._regions if self.tested is self.cases else Groups.of(self.tested.region, NO_REGION)

    @property
    def whole(self) -> Training:
        """Every case that may teach, as a published reference learns from them."""
        return self._training(np.flatnonzero(self.may_teach) if self.settings.test_from else slice(None))

    def folds(self, repeat: int = 0) -> Iterator[Fold]:
        """Under the paper protocol, each `repeat` draws other samples."""
        return (self._fold(number, repeat) for number in range(len(self.parts.labels)))

    def taught(self) -> Iterator[tuple[str, int, Fraction]]:
        """Each fold's label, and the size and threshold of its training, without a copy of its cases."""
        for number, label in enumerate(self.parts.labels):
            rows = self._teachers(number, 0)
            yield label, len(rows), self._threshold(rows)

    @cached_property
    def parts(self) -> Groups:
        """The groups that are held out in turn. Cases who only teach are in none. Only regions are named."""
        count, k = self.settings.folds, self.settings.k
        if day := self.settings.test_from:
            if (earlier := int(np.count_nonzero(self.may_teach))) < k:
                raise TooFewError(
                    f"K = {k:,} needs {counted(k - earlier, 'more client')} assessed before {day} to learn"
                    " from."
                )
            return Groups([""], self.may_teach.astype(np.intp))
        # Clients of no region may well be of the only one, and are often a handful.
        if count is None and len(set(self._regions.labels) - {NO_REGION}) < 2:
            raise RegionsError(
                "No more than one region is recorded for these clients, so there are no other regions to"
                " predict it from."
            )
        parts = self._regions if count is None else self._random_parts(min(count, len(self.cases)))
        sizes = np.bincount(parts.member)
        if (others := len(self.cases) - int(sizes.max())) < k:
            largest = f"region {parts.labels[sizes.argmax()]}" if count is None else "a fold"
            raise (RegionsError if count is None else TooFewError)(
                f"Holding out {largest} leaves {counted(others, 'client')} to predict it from,"
                f" and K = {k:,} needs {k - others:,} more."
            )
        return parts

    def predict(
        self, method: str, progress: Progress, repeat: int = 0, *, forecast: bool = False
    ) -> Predictions:
        """Each tested case's prediction by a model that learned only from other folds."""
        size, tested, everyone = len(self.cases), self.is_tested, self._everyone
        if method == CAP.name:  # it learns nothing, so one pass does for every fold
            return Predictions(CAP.fit(everyone, progress).predict(everyone.features).call[tested])
        count = len(self.parts.labels)

        def predict_fold(number: int, step: Progress) -> tuple[Ints, Predictions]:
            step(0)
            fold = self._fold(number, repeat)
            rows = fold.held_out[tested[fold.held_out]]
            model = METHODS[method].fit(replace(fold.training, forecast=forecast), part(step, 0, 0.8))
            predicted = model.predict(everyone.features.take(rows), part(step, 0.8, 1))
            step(1)
            return rows, predicted

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
            by_fold = list(pool.map(predict_fold, range(count), side_by_side(progress, count)))
        call, probability, forecasts = np.zeros(size, bool), None, None
        for rows, predicted in by_fold:
            call[rows] = predicted.call
            if predicted.probability is not None:
                probability = np.zeros(size) if probability is None else probability
                probability[rows] = predicted.probability
            if predicted.forecast is not None:
                forecasts = forecasts or Forecasts.unknown(size)
                forecasts.put(rows, predicted.forecast)
        return Predictions(
            call[tested],
            None if probability is None else probability[tested],
            forecasts and forecasts.take(tested),
        )

    @property
    def sampled(self) -> bool:
        """Whether `settings.most_tested` left anyone untested."""
        return len(self.cases) > (self.settings.most_tested or len(self.cases))

    @property
    def _is_held_out(self) -> Bools:
        return ~self.may_teach if self.settings.test_from else self.may_teach

    @cached_property
    def _regions(self) -> Groups:
        return Groups.of(self.cases.region, NO_REGION)

    def _fold(self, number: int, repeat: int) -> Fold:
        training = self._training(self._teachers(number, repeat))
        return Fold(self.parts.labels[number], self.parts.rows[number], training)

    def _teachers(self, number: int, repeat: int) -> Ints:
        size, rows = self.settings.sample, np.flatnonzero(self.parts.member != number)
        if size is not None and size < len(rows):
            lots = self._lots(len(rows), repeat, number)
            rows = rows[lots <= np.partition(lots, size - 1)[size - 1]]
        return rows

    def _training(self, rows: Ints | slice) -> Training:
        return replace(self._everyone.take(rows), threshold=self._threshold(rows))

    def _threshold(self, rows: Ints | slice) -> Fraction:
        settings, outcome = self.settings, self.cases.outcome[rows]
        threshold = settings.threshold
        if threshold is None:
            own = Fraction(int(np.count_nonzero(outcome)), len(outcome))
            threshold = own if settings.sample is None or settings.test_from else self.cases.base_rate
        return threshold

    @cached_property
    def _everyone(self) -> Training:
        settings = self.settings
        return Training.of(self.instrument, self.cases, self.cases.base_rate, settings.k, settings.seed)

    def _random_parts(self, count: int) -> Groups:
        """Dealt out like cards, one outcome after the other, so that every fold has the same base rate."""
        member = np.zeros(len(self.cases), np.intp)
        member[np.lexsort((self._lots(len(member)), self.cases.outcome))] = np.arange(len(member)) % count
        return Groups([""] * count, member)

    def _lots(self, count: int, *draw: int) -> Bits:
        """Distinct random numbers. Unlike numpy's generators, these are the same in every release."""
        state = np.zeros(1, np.uint64)
        for number in (self.settings.seed, *draw):
            state = scramble(state + np.uint64(number + 1))
        return scramble(np.add(state, np.arange(count, dtype=np.uint64)))


def _chosen_dates(settings: Settings) -> Span | None:
    """Once any date is set, undated clients are left out."""
    chosen = settings.start or settings.end or settings.test_from
    return (settings.start or date.min, settings.end or date.max) if chosen else None


def _too_few(census: Census, k: int) -> str:
    said = [
        f"K = {k:,} needs {counted(k - census.cases, 'more client')} with a complete assessment and a known"
        f" outcome: so far, {census.cases:,} of {census.clients:,}."
    ]
    if (waiting := census.left_out.get(LeftOut.TOO_RECENT)) and census.until:
        said.append(f"The records end on {census.until[1]}, within the follow-up window of {waiting:,}.")
    if outside := census.left_out.get(LeftOut.OUTSIDE_DATES):
        said.append(f"Assessed outside the chosen dates: {outside:,}.")
    if undated := census.left_out.get(LeftOut.UNDATED):
        said.append(f"Left out for having no assessment date: {undated:,}.")
    return " ".join(said)


def _natural(name: str) -> list[str | int]:
    pieces = re.split("([0-9]{1,18})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
