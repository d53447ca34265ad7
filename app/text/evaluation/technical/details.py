"""The further tables of a run, most of them the numbers behind a plot."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from statistics import median

import numpy as np

from app.text.evaluation.terms import (
    AUC,
    AUC_NOTE,
    CLIENTS,
    COUNTS,
    MEASURES,
    METHOD,
    THRESHOLD,
    did_well,
    group_cell,
    group_heading,
    group_name,
    held_out,
    label,
    measure,
    method_cell,
    outcome,
    record,
)
from app.text.instruments.items import answers_that_are
from app.text.table import COUNT, PERCENT, THOUSANDTHS, Heading, ResultTable, Value
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.methods.paper import KNN
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion
from core.stats.roc import CUTS, banded, calibration
from core.stats.small_groups import SMALLEST

_REGION = group_heading("region")


def counts(run: Run) -> ResultTable:
    headings = [_REGION, CLIENTS, Heading("Base rate", "base_rate", PERCENT)]
    headings += [
        Heading(cell.key, f"{method}_{cell.key}", COUNT, group=label(run, method))
        for method in DEFAULT_METHODS
        for cell in COUNTS
    ]
    rows: list[list[Value]] = [
        [
            group_name(row),
            row.clients,
            row.positives / row.clients,
            *(getattr(row.confusion(method), cell.key) for method in DEFAULT_METHODS for cell in COUNTS),
            row.auc.get(KNN.name),
        ]
        for row in run.rows_by("region")
    ]
    note = (
        f"tp: called positive and {did_well(run)}. fp: called positive and did not. fn: called negative and"
        f" {did_well(run)}. tn: called negative and did not. AUC is the chance that a client who did"
        f" has a higher estimate than one who did not. {AUC_NOTE}"
    )
    headings.append(replace(AUC, key="knn_auc", group=label(run, KNN.name)))
    return ResultTable("Counts and AUC", headings, rows, note, total=True)


def training(run: Run) -> ResultTable:
    headings = [
        Heading("Held out", "held_out"),
        Heading("Predicted from", "training_clients", COUNT),
        THRESHOLD,
    ]
    rows: list[list[Value]] = [
        [held_out(run, place, each.label), each.clients, float(each.threshold)]
        for place, each in enumerate(run.trained)
    ]
    return ResultTable("Training sets", headings, rows)


def items(run: Run) -> ResultTable:
    headings = [
        Heading("Item", "item"),
        Heading("Counts as present", "present"),
        Heading("All clients", "share", PERCENT),
        Heading(outcome(run), "share_of_positive", PERCENT),
        Heading(outcome(run, False), "share_of_negative", PERCENT),
    ]
    rows: list[list[Value]] = [
        [
            f"{item.label} ({item.id})",
            answers_that_are(item, True),
            *_presence(
                found, hidden=run.folded and 0 < min(found.called, found.total - found.called) < SMALLEST
            ),
        ]
        for item, found in zip(run.instrument.predictors, run.items, strict=True)
    ]
    return ResultTable(
        "The items, by outcome", headings, rows, "The share of clients in whom each item was present."
    )


def _presence(found: Confusion, *, hidden: bool) -> list[Value]:
    if hidden:
        return [None] * 3
    return [found.called / found.total, proportion(found.tp, found.positives).value, found.fp_rate.value]


def calibration_table(run: Run) -> ResultTable:
    headings = [
        METHOD,
        CLIENTS,
        Heading(outcome(run), "positive", COUNT),
        Heading("Mean estimate", "mean_estimate", PERCENT),
        Heading("Observed", "observed", PERCENT, interval=True),
    ]
    rows: list[list[Value]] = [
        [method_cell(run, method), band.clients, band.positive, band.mean_estimate, band.observed]
        for method, scores in run.scores.items()
        for band in calibration(scores)
    ]
    return ResultTable("Calibration", headings, rows)


def estimates(run: Run) -> ResultTable:
    headings = [
        METHOD,
        Heading("Estimate", "estimate", PERCENT),
        Heading(outcome(run), "positive", COUNT),
        Heading(outcome(run, False), "negative", COUNT),
    ]
    rows: list[list[Value]] = []
    for method, scores in run.scores.items():
        cell = method_cell(run, method)
        if run.folded:
            bands = banded(scores, np.arange(len(scores.estimates)))
            rows += [
                [cell, band.mean_estimate, band.positive, band.clients - band.positive] for band in bands
            ]
        else:
            rows += [
                [cell, *row] for row in zip(scores.estimates, scores.positive, scores.negative, strict=True)
            ]
    return ResultTable("Estimates", headings, rows)


def benefit_table(run: Run) -> ResultTable:
    methods = run.settings.methods
    headings = [THRESHOLD, *(Heading(label(run, method), method, THOUSANDTHS) for method in methods)]
    headings += [
        Heading("Treat all", "treat_all", THOUSANDTHS),
        Heading("Treat none", "treat_none", THOUSANDTHS),
    ]
    curves = [CUTS, *map(run.benefit, (*methods, None)), CUTS * 0]
    return ResultTable("Net benefit", headings, list(zip(*(curve.tolist() for curve in curves), strict=True)))


def k_table(run: Run) -> ResultTable:
    headings = [
        Heading("Held out", "held_out"),
        Heading("K", "k", COUNT),
        Heading("Error by majority", "majority_error", PERCENT),
        Heading("Error at the threshold", "threshold_error", PERCENT),
        Heading("Brier score", "brier", THOUSANDTHS),
    ]
    rows: list[list[Value]] = [
        [held_out(run, place, curve.label), k, *errors]
        for place, curve in enumerate(run.k_curves)
        for k, errors in enumerate(zip_longest(curve.majority, curve.at_threshold, curve.brier), start=1)
    ]
    return ResultTable("Error against K", headings, rows)


def samples(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [number, group_cell(row), *record(row.confusion(KNN.name))]
        for number, sample in enumerate(run.samples, start=1)
        for row in sample
    ]
    return ResultTable("Samples", [Heading("Sample", "sample", COUNT), _REGION, *COUNTS, *MEASURES], rows)


def spread(run: Run) -> ResultTable:
    by_region = list(zip(*run.samples, strict=True))
    rows: list[list[Value]] = [
        [group_name(row)]
        + [middle_and_range([measure(h, each.confusion(KNN.name)) for each in repeated]) for h in MEASURES]
        for row, repeated in zip(run.rows_by("region"), by_region[-1:] + by_region[:-1], strict=True)
    ]
    note = (
        f"The median over {len(run.samples)} random samples and, in brackets, the lowest and the highest."
        " The other tables show the first sample."
    )
    return ResultTable("KNN over repeated samples", [_REGION, *MEASURES], rows, note, total=True)


def middle_and_range(found: Sequence[Estimate]) -> Estimate:
    values = [estimate.value for estimate in found if estimate.value is not None]
    return Estimate(median(values), min(values), max(values)) if values else found[0]
