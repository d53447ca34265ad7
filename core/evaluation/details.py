"""The further tables of a run, most of them the numbers behind a plot."""

from collections.abc import Sequence
from statistics import median

from core.columns import Floats
from core.evaluation.comparison import row_name, rows_by
from core.evaluation.exhibit import (
    CLIENTS,
    COUNTS,
    MEASURES,
    METHOD,
    Heading,
    ResultTable,
    Value,
    count,
    measure,
    record,
    thousandths,
)
from core.evaluation.run import Run
from core.numbers import percent
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.methods.paper import KNN
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion
from core.stats.roc import CUTS, calibration, net_benefit

_REGION = Heading("Region", "region")
_DID_WELL = Heading("Did well", "positive", count)


def counts(run: Run) -> ResultTable:
    headings = [_REGION, CLIENTS, Heading("Base rate", "base_rate", percent)]
    headings += [
        Heading(
            f"{run.label(method)}\n{cell.key}",
            f"{method}_{cell.key}",
            count,
        )
        for method in DEFAULT_METHODS
        for cell in COUNTS
    ]
    rows: list[list[Value]] = [
        [
            row_name(run, row),
            row.clients,
            row.positives / row.clients,
            *(getattr(row.confusion(method), cell.key) for method in DEFAULT_METHODS for cell in COUNTS),
            row.auc[KNN.name],
        ]
        for row in rows_by(run, "region")
    ]
    note = (
        "tp: called positive and did well. fp: called positive and did not. fn: called negative and did well."
        " tn: called negative and did not. AUC is the chance that a client who did well has a higher estimate"
        " than one who did not."
    )
    headings.append(Heading("KNN\nAUC", "knn_auc", thousandths, interval=True))
    return ResultTable("Counts and AUC", headings, rows, note)


def training(run: Run) -> ResultTable:
    headings = [
        Heading("Held out", "held_out"),
        Heading("Predicted from", "training_clients", count),
        Heading("Threshold", "threshold", percent),
    ]
    return ResultTable(
        "Training sets", headings, [[t.label, t.clients, float(t.threshold)] for t in run.trained]
    )


def items(run: Run) -> ResultTable:
    headings = [
        Heading("Item", "item"),
        Heading("Counts as present", "present"),
        Heading("All clients", "share", percent),
        Heading("Did well", "share_of_positive", percent),
        Heading("Did not", "share_of_negative", percent),
    ]
    rows: list[list[Value]] = [
        [
            f"{item.label} ({item.id})",
            item.describe(True),
            (found.tp + found.fp) / found.total,
            proportion(found.tp, found.positives).value,
            found.fp_rate.value,
        ]
        for item, found in zip(run.instrument.items, run.items, strict=True)
    ]
    return ResultTable(
        "The items, by outcome", headings, rows, "The share of clients in whom each item was present."
    )


def calibration_table(run: Run) -> ResultTable:
    headings = [
        METHOD,
        CLIENTS,
        _DID_WELL,
        Heading("Mean estimate", "mean_estimate", percent),
        Heading("Observed", "observed", percent, interval=True),
    ]
    rows: list[list[Value]] = [
        [method, band.clients, band.positive, band.mean_estimate, band.observed]
        for method, scores in run.scores.items()
        for band in calibration(scores)
    ]
    return ResultTable("Calibration", headings, rows)


def estimates(run: Run) -> ResultTable:
    headings = [
        METHOD,
        Heading("Estimate", "estimate", percent),
        _DID_WELL,
        Heading("Did not", "negative", count),
    ]
    rows: list[list[Value]] = [
        [method, *row]
        for method, scores in run.scores.items()
        for row in zip(scores.estimates, scores.positive, scores.negative, strict=True)
    ]
    return ResultTable("Estimates", headings, rows)


def benefits(run: Run) -> dict[str, Floats]:
    """Net benefit at each of CUTS: by method, and under "treat_all"."""
    pooled = run.pooled
    found = {m: net_benefit(run.scores.get(m) or pooled.confusion(m)) for m in run.settings.methods}
    return found | {"treat_all": net_benefit(Confusion(pooled.positives, sum(pooled.negative), 0, 0))}


def benefit_table(run: Run) -> ResultTable:
    curves = {name: curve.tolist() for name, curve in benefits(run).items()} | {
        "treat_none": [0.0] * len(CUTS)
    }
    headings = [
        Heading("Threshold", "threshold", percent),
        *(Heading(name, name, thousandths) for name in curves),
    ]
    return ResultTable("Net benefit", headings, list(zip(CUTS.tolist(), *curves.values(), strict=True)))


def k_table(run: Run) -> ResultTable:
    headings = [
        Heading("Held out", "held_out"),
        Heading("K", "k", count),
        Heading("Error by majority", "majority_error", percent),
        Heading("Error at the threshold", "threshold_error", percent),
    ]
    rows: list[list[Value]] = [
        [curve.label, k, *errors]
        for curve in run.k_curves
        for k, errors in enumerate(zip(curve.majority, curve.at_threshold, strict=True), start=1)
    ]
    return ResultTable("Error against K", headings, rows)


def samples(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [number, row.label, *record(row.confusion(KNN.name))]
        for number, sample in enumerate(run.samples, start=1)
        for row in sample
    ]
    return ResultTable("Samples", [Heading("Sample", "sample", count), _REGION, *COUNTS, *MEASURES], rows)


def spread(run: Run) -> ResultTable:
    by_region = list(zip(*run.samples, strict=True))
    rows: list[list[Value]] = [
        [row_name(run, row)]
        + [middle_and_range([measure(h, each.confusion(KNN.name)) for each in repeated]) for h in MEASURES]
        for row, repeated in zip(rows_by(run, "region"), by_region[-1:] + by_region[:-1], strict=True)
    ]
    note = (
        f"The median over {len(run.samples)} random samples and, in brackets, the lowest and the highest."
        " The other tables show the first sample."
    )
    return ResultTable("KNN over repeated samples", [_REGION, *MEASURES], rows, note)


def middle_and_range(found: Sequence[Estimate]) -> Estimate:
    values = [estimate.value for estimate in found if estimate.value is not None]
    return Estimate(median(values), min(values), max(values)) if values else found[0]
