"""From a study to its run."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from fractions import Fraction

import numpy as np
from msgspec.structs import replace

from core import VERSION
from core.columns import Floats, Ints
from core.evaluation.groups import ORDERED, Grouping, subgroups
from core.evaluation.intake import hosts_of, intake
from core.evaluation.kcurve import KCurve, k_curve
from core.evaluation.run import Run, Trained
from core.evaluation.study import Groups, Study
from core.evaluation.tables import POOLED, GroupResult, row_of, tabulate
from core.prediction.methods import METHODS
from core.prediction.methods.base import Predictions
from core.prediction.methods.learned import Learned
from core.prediction.methods.paper import CAP, KNN
from core.progress import Progress, part, quiet, side_by_side, steps
from core.stats.calibration import Calibration
from core.stats.confusion import Confusion
from core.stats.roc import auc_gain, measured_scores, tally, threshold_calling


def evaluate_regions(study: Study, source: str, progress: Progress = quiet) -> Run:
    """The table of regions, and nothing that takes further time."""
    return held_out(study, source, progress)[0]


def held_out(
    study: Study, source: str, progress: Progress = quiet, *, forecast: bool = False
) -> tuple[Run, dict[str, Predictions]]:
    """Also each method's predictions for the study's tested cases."""
    settings, cases = study.settings, study.tested
    work = zip(settings.methods, steps(progress, len(settings.methods)), strict=True)
    predictions = {method: study.predict(method, step, forecast=forecast) for method, step in work}
    thresholds: dict[str, Fraction] = {}
    for method, estimate in _estimates(predictions).items():
        if settings.capacity:
            thresholds[method] = cut = threshold_calling(
                settings.capacity, *np.unique(estimate, return_counts=True)
            )
            predictions[method] = dataclasses.replace(predictions[method], call=estimate >= float(cut))
        elif cases is not study.cases:
            thresholds[method] = study.whole.threshold
    days = cases.date[~np.isnat(cases.date)]
    run = Run(
        created=datetime.now(UTC),
        version=VERSION,
        source=source,
        synthetic=study.synthetic,
        instrument=study.instrument,
        settings=settings,
        census=study.census,
        dates=(days.min().item(), days.max().item()) if len(days) else None,
        tables={"region": tabulate(study.regions, predictions, cases.outcome, cases.later_score)},
        pooled=row_of(POOLED, predictions, cases.outcome, later=cases.later_score),
        thresholds=thresholds,
        earlier=int(np.count_nonzero(study.may_teach)) if settings.test_from else 0,
        undecided=int(np.count_nonzero(study.undecided)),
    )
    return run, predictions


def evaluate(study: Study, source: str, progress: Progress = quiet) -> Run:
    """The whole analysis."""
    run, predictions = held_out(study, source, part(progress, 0, 0.4), forecast=True)
    learned = _learned(study, part(progress, 0.4, 0.5))
    if run.settings.capacity:  # all that follows is of KNN, at the threshold that it was given
        study = dataclasses.replace(study, settings=replace(run.settings, threshold=run.threshold))
    curving, rest = side_by_side(part(progress, 0.5, 1), 2)
    with ThreadPoolExecutor(1) as beside:
        curves = beside.submit(_k_curves, study, curving)
        return replace(_in_detail(run, study, predictions, rest), learned=learned, k_curves=curves.result())


def _in_detail(run: Run, study: Study, predictions: dict[str, Predictions], progress: Progress) -> Run:
    outcome, estimates = study.tested.outcome, _estimates(predictions)
    groupings = {by: groups.without_empty() for by, groups in subgroups(study).items()}
    hosts: dict[Grouping, Ints] = {}
    shown: dict[Grouping, Ints] = {}
    every: dict[Grouping, Groups] = {"region": study.regions, **groupings}
    for by, groups in every.items():
        secret = None if by == "room" else outcome  # that those at their best did not improve is none
        hosts[by] = hosts_of(groups, list(shown.values()), ordered=by in ORDERED, outcome=secret)
        shown[by] = hosts[by].astype(np.int32)[groups.member]
    tables = {by: tabulate(groups, predictions, outcome) for by, groups in groupings.items()}
    del groupings, every, groups  # they would add to the peak of memory
    rule = predictions[CAP.name].call.astype(float)
    return replace(
        run,
        tables=run.tables | tables,
        hosts={by: tuple(each.tolist()) for by, each in hosts.items()},
        trained=tuple(Trained(*fold) for fold in study.taught()),
        items=tuple(
            Confusion.of(study.tested.pattern & np.uint64(1 << bit) > 0, outcome)
            for bit in range(len(run.instrument.predictors))
        ),
        scores={m: measured_scores(each, outcome) for m, each in estimates.items()},
        calibration={method: Calibration.of(*tally(each, outcome)) for method, each in estimates.items()},
        auc_gains={
            method: auc_gain(rule if method == KNN.name else estimates[KNN.name], each, outcome)
            for method, each in estimates.items()
        },
        intake={} if study.sampled else intake(study, shown, part(progress, 0, 0.2)),
        samples=_samples(study, part(progress, 0.2, 1)),
    )


def _estimates(predictions: dict[str, Predictions]) -> dict[str, Floats]:
    return {method: each.probability for method, each in predictions.items() if each.probability is not None}


def _learned(study: Study, progress: Progress) -> dict[str, Learned]:
    methods = study.settings.others
    work = zip(methods, steps(progress, len(methods)), strict=True)
    models = {method: METHODS[method].fit(study.whole, step) for method, step in work}
    return {method: model.learned for method, model in models.items() if model.learned is not None}


def _k_curves(study: Study, progress: Progress) -> tuple[KCurve, ...]:
    if study.sampled:
        return ()
    if study.settings.folds:  # random folds would only repeat one curve
        return (k_curve(POOLED, study.whole, progress=progress),)
    folds, labels = study.folds(), study.parts.labels
    # No name holds a fold, so that its copy of the cases is gone before the next is made.
    work = zip(labels, steps(progress, len(labels)), strict=True)
    return tuple(k_curve(label, next(folds).training, progress=step) for label, step in work)


def _samples(study: Study, progress: Progress) -> tuple[tuple[GroupResult, ...], ...]:
    repeats, outcome = study.settings.repeats if study.settings.sample else 0, study.tested.outcome
    samples = []
    for repeat, step in enumerate(steps(progress, repeats)):
        predictions = {KNN.name: study.predict(KNN.name, step, repeat)}
        samples.append((*tabulate(study.regions, predictions, outcome), row_of(POOLED, predictions, outcome)))
    return tuple(samples)
