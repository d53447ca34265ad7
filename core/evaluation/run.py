"""A run: the one frozen result that the screen, the reports and the command show. It names no client."""

from datetime import UTC, date, datetime
from fractions import Fraction

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core import VERSION
from core.columns import Floats
from core.evaluation.groups import Grouping, subgroups
from core.evaluation.kcurve import KCurve, k_curve
from core.evaluation.practice import Practice
from core.evaluation.settings import Settings
from core.evaluation.study import Study, steps
from core.evaluation.tables import POOLED, Row, row_of, tabulate
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.methods import METHODS
from core.prediction.methods.base import Predictions
from core.prediction.methods.learned import Learned
from core.prediction.methods.paper import CAP, KNN
from core.progress import Progress, part, quiet
from core.stats.confusion import Confusion
from core.stats.measured import MeasuredPair, MeasuredScores, MeasuredTest
from core.stats.roc import measured_scores, net_benefit


class Trained(Struct, frozen=True):
    """What one held-out group was predicted from."""

    label: str
    clients: int
    threshold: Fraction


class Run(Struct, frozen=True, kw_only=True):
    created: datetime
    version: str
    source: str  # the clinic's or the file's name
    synthetic: bool
    instrument: Instrument
    settings: Settings
    left_out: dict[str, int]
    dates: tuple[date, date] | None  # of the first and last dated case
    tables: dict[Grouping, tuple[Row, ...]]
    pooled: Row
    # The rest is empty in a run that was asked for the table of regions only.
    trained: tuple[Trained, ...] = ()
    items: tuple[Confusion, ...] = ()  # each item's presence against the outcome
    scores: dict[str, MeasuredScores] = {}
    k_curves: tuple[KCurve, ...] = ()
    samples: tuple[tuple[Row, ...], ...] = ()  # KNN's regions and pooled row, for each of the paper's samples
    learned: dict[str, Learned] = {}  # from all of the cases
    practice: Practice | None = None

    @property
    def base_rate(self) -> Fraction:
        return Fraction(self.pooled.positives, self.pooled.clients)

    @property
    def threshold(self) -> Fraction:
        """The one that a reference published from this run would use."""
        return self.base_rate if self.settings.threshold is None else self.settings.threshold

    @property
    def sampled(self) -> bool:
        """Whether the paper protocol left anyone out of a training set."""
        trained_on = sum(each.clients for each in self.trained)
        return trained_on < self.pooled.clients * (len(self.trained) - 1)

    @property
    def title(self) -> str:
        """As it is listed and audited. It is stored with the run."""
        settings = self.settings
        others = [self._label(method) for method in settings.others]
        parts = [
            counted(self.pooled.clients, "client"),
            f"K = {settings.k:,}",
            f"threshold {percent(self.threshold)}",
            settings.start and f"from {settings.start}",
            settings.end and f"to {settings.end}",
            settings.sample and "paper protocol",
            settings.folds and "cross-validated",
            *(others if len(others) < 2 else [f"{len(others)} more methods"]),
        ]
        return " · ".join(str(part) for part in parts if part)

    def rows_by(self, grouping: Grouping) -> list[Row]:
        """The pooled row first, where a reader looks first."""
        return [self.pooled, *self.tables[grouping]]

    def benefit(self, method: str | None) -> Floats:
        """A method's net benefit at each of CUTS, or else that of treating all."""
        if method is None:
            return net_benefit(Confusion(self.pooled.positives, sum(self.pooled.negative), 0, 0))
        return net_benefit(self.scores.get(method) or self.pooled.confusion(method))

    def _label(self, method: str) -> str:
        return self.instrument.protocol.name if method == CAP.name else METHODS[method].label

    def test(self, row: Row, method: str) -> MeasuredTest:
        return MeasuredTest(
            f"{self._label(method)} {self._where(row)}", row.confusion(method), self.synthetic
        )

    def pair(self, row: Row, first: str, second: str) -> MeasuredPair:
        names = (self._label(first), self._label(second))
        source = f"{' and '.join(names)} {self._where(row)}"
        return MeasuredPair(source, names, *row.joint(first, second), self.synthetic)

    def _where(self, row: Row) -> str:
        return "on all held-out clients" if row == self.pooled else f"in {row.label}"


def evaluate_regions(study: Study, source: str, progress: Progress = quiet) -> Run:
    """The table of regions, and nothing that takes further time."""
    return _run(study, source, _predict(study, progress))


def evaluate(study: Study, source: str, progress: Progress = quiet) -> Run:
    """The whole analysis."""
    predictions = _predict(study, part(progress, 0, 0.4))
    run, outcome = _run(study, source, predictions), study.cases.outcome
    return replace(
        run,
        tables=run.tables
        | {by: tabulate(each, predictions, outcome) for by, each in subgroups(study).items()},
        trained=tuple(Trained(f.label, len(f.training.pattern), f.training.threshold) for f in study.folds()),
        items=tuple(
            Confusion.of(study.cases.pattern & np.uint64(1 << bit) > 0, outcome)
            for bit in range(len(run.instrument.predictors))
        ),
        scores={
            method: measured_scores(run.test(run.pooled, method), predicted.probability, outcome)
            for method, predicted in predictions.items()
            if predicted.probability is not None
        },
        learned=_learned(study, part(progress, 0.4, 0.5)),
        k_curves=_k_curves(study, part(progress, 0.5, 0.8)),
        samples=_samples(study, part(progress, 0.8, 1)),
    )


def _predict(study: Study, progress: Progress) -> dict[str, Predictions]:
    methods = study.settings.methods
    work = zip(methods, steps(progress, len(methods)), strict=True)
    return {method: study.predict(method, step) for method, step in work}


def _run(study: Study, source: str, predictions: dict[str, Predictions]) -> Run:
    cases = study.cases
    days = cases.date[~np.isnat(cases.date)]
    return Run(
        created=datetime.now(UTC),
        version=VERSION,
        source=source,
        synthetic=study.cohort.synthetic,
        instrument=study.cohort.instrument,
        settings=study.settings,
        left_out=study.left_out,
        dates=(days.min().item(), days.max().item()) if len(days) else None,
        tables={"region": tabulate(study.regions, predictions, cases.outcome)},
        pooled=row_of(POOLED, predictions, cases.outcome),
    )


def _learned(study: Study, progress: Progress) -> dict[str, Learned]:
    methods = study.settings.others
    work = zip(methods, steps(progress, len(methods)), strict=True)
    models = {method: METHODS[method].fit(study.whole, step) for method, step in work}
    return {method: model.learned for method, model in models.items() if model.learned is not None}


def _k_curves(study: Study, progress: Progress) -> tuple[KCurve, ...]:
    if study.settings.folds:  # random folds would only repeat one curve
        return (k_curve(POOLED, study.whole, progress=progress),)
    folds = zip(study.folds(), steps(progress, len(study.parts.labels)), strict=True)
    return tuple(k_curve(fold.label, fold.training, progress=step) for fold, step in folds)


def _samples(study: Study, progress: Progress) -> tuple[tuple[Row, ...], ...]:
    repeats, outcome = study.settings.repeats if study.settings.sample else 0, study.cases.outcome
    samples = []
    for repeat, step in enumerate(steps(progress, repeats)):
        predictions = {KNN.name: study.predict(KNN.name, step, repeat)}
        samples.append((*tabulate(study.regions, predictions, outcome), row_of(POOLED, predictions, outcome)))
    return tuple(samples)
