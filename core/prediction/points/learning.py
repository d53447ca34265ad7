"""Learning the points: an additive logistic model of the outcome, and then any combinations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from core.columns import Bools, Floats, Ints
from core.prediction.points.combinations import Step, boost
from core.prediction.points.model import BALANCE, FARTHEST, Clause, Combination, Points, Term
from core.prediction.points.regression import Reals, regress
from core.prediction.points.variables import Levels, Variable, even_sample
from core.progress import Progress, part, quiet

_MOST_CASES = 60_000  # more would barely move the points, and every case votes all the same
_CURVE_PARTS = 6
_FINEST_UNIT = 1000
_TEMPERING = 0.7  # less than 1, since voting itself draws an estimate some way towards the middle
# How far apart, in log odds, one standard deviation of the score sets two clients. Without it the voters
# have the client's chance of doing well, but not the same room to improve, and the forecast suffers.
SCORE_WEIGHT = 2
_MOST_DEVIATIONS = 8  # between the lowest score and the highest, for the distance


class Learning(NamedTuple):
    points: Points
    intercept: float  # the log odds of a client who has no points
    variance: float  # of the cases' log odds


def learn_points(
    variables: Sequence[Variable],
    levels: Levels,
    outcome: Bools,
    *,
    combine: bool,
    progress: Progress = quiet,
) -> Learning:
    rows = even_sample(levels, outcome, _MOST_CASES)
    levels, did_well = levels.take(rows, axis=1), outcome[rows].astype(np.float32)
    sizes = [np.bincount(level, minlength=v.spare + 1) for v, level in zip(variables, levels, strict=True)]
    shapes = list(map(_shapes, variables, sizes))
    group = np.repeat(np.arange(len(shapes) + 1), [1, *map(len, shapes)])
    design = np.empty((len(group), len(rows)), np.float32)
    design[0] = 1
    parts = [slice(*np.searchsorted(group, [term + 1, term + 2])) for term in range(len(shapes))]
    for shape, level, own in zip(shapes, levels, parts, strict=True):
        shape.astype(np.float32).take(level, axis=1, out=design[own], mode="clip")

    fit = regress(design, did_well, group, part(progress, 0, 0.5), quick=combine)
    effects = [fit.coefficients[own] @ shape for shape, own in zip(shapes, parts, strict=True)]
    trees, log_odds = list[Step](), fit.log_odds
    if combine:
        order = sorted(range(len(effects)), key=lambda term: -(effects[term] ** 2 @ sizes[term]))
        trees, log_odds = boost(levels, did_well, log_odds, order, part(progress, 0.5, 1))

    span = sum(np.ptp([0, *effect]) for effect in effects)
    further = sum(np.ptp(step.adds) for step in trees)
    farthest = span + BALANCE * (span + further) + SCORE_WEIGHT * _MOST_DEVIATIONS
    rounding = (BALANCE + 1) * (len(effects) + len(trees) + 1)
    unit = float(min(_FINEST_UNIT, (FARTHEST - rounding) / farthest))

    def term(variable: Variable, effect: Floats, size: Ints, shape: Floats, own: slice) -> Term:
        errors = np.sqrt((shape * (fit.covariance[own, own] @ shape)).sum(axis=0).clip(0))
        whole, errors = np.rint(effect * unit).astype(int), np.round(errors * unit, 1)
        return Term(variable, tuple(whole.tolist()), tuple(size.tolist()), tuple(errors.tolist()))

    terms = map(term, variables, effects, sizes, shapes, parts)
    points, intercept = Points(tuple(terms), _combinations(trees, unit), unit), float(fit.coefficients[0])
    if trees:
        points = _with_trust(points, intercept, log_odds - intercept, did_well)
    return Learning(points, intercept, float(log_odds.var()))


def score_places(points: Points) -> tuple[int, ...]:
    """Where each level of the score lies, for the distance. Empty if the points do not read a score."""
    for term in points.terms:
        if term.variable.kind == "score" and points.unit:
            scores, sizes = np.array(term.variable.starts), np.array(term.sizes[:-1]) + 1e-9
            centred = scores - np.average(scores, weights=sizes)
            deviation = max(np.sqrt(np.average(centred**2, weights=sizes)), np.ptp(scores) / _MOST_DEVIATIONS)
            return (*np.rint(centred / deviation * SCORE_WEIGHT * points.unit).astype(int).tolist(), 0)
    return ()


def _with_trust(points: Points, intercept: float, totals: Reals, outcome: Reals) -> Points:
    """From the line that gives the cases' own log odds, which is steeper than that of their `totals`."""
    assert points.unit
    design = np.array([np.ones(len(totals)), totals], np.float32)
    height, slope = regress(design, outcome, np.arange(2), quiet, quick=False).coefficients
    if slope <= 1:
        return points
    crossing = np.clip((intercept - height) / (slope - 1), totals.min(), totals.max()) * points.unit
    return structs.replace(points, trust=round(100 / slope**_TEMPERING), middle=round(crossing))


def _combinations(trees: list[Step], unit: float) -> tuple[Combination, ...]:
    """One for each node, with the points that it adds to those of the node above."""
    found = dict[tuple[Clause, ...], list[int]]()
    for tree, adds, sizes in trees:
        whole = np.rint(adds * unit).astype(int).tolist()
        for node, clauses in tree.nodes():
            found.setdefault(clauses, [0, sizes[node]])[0] += whole[node] - whole[node // 2]
    return tuple(Combination(clauses, points, size) for clauses, (points, size) in found.items() if points)


def _shapes(variable: Variable, sizes: Ints) -> Floats:
    """The shapes (rows) that a variable's effect is a sum of, over its levels, each as large as it is likely.

    They are the principal parts of a prior in which neighbouring levels are alike. So a rare code borrows
    from those beside it, a number's curve is smooth, and the cases' average effect is zero.
    """
    count, share = variable.spare, sizes / sizes.sum()
    prior, at = np.zeros((count + 1, count + 1)), np.linspace(0, 1, count)
    if variable.starts:
        # Halfway between the value and its rank, so that neither a long tail nor a crowd takes all the bend.
        rank = share[:-1].cumsum() - share[:-1] / 2
        at = (rank + np.subtract(variable.starts, variable.starts[0]) / (np.ptp(variable.starts) or 1)) / 2
        smooth = np.exp(-(np.subtract.outer(at, at) ** 2) / 0.18)
        prior[:-1, :-1] = 6 * np.outer(at, at) + 1.5 * np.minimum.outer(at, at) + 0.5 * smooth
    else:
        prior[:-1, :-1] = 2 * np.outer(at, at) + 2 * np.minimum.outer(at, at) + 0.3 * np.eye(count)
    prior[-1, -1] = 2 if sizes[-1] else 0
    prior -= share @ prior
    prior -= (prior @ share)[:, None]
    if not sizes[-1]:
        prior[-1] = prior[:, -1] = 0
    root = np.sqrt(share + 1e-3)
    values, vectors = _principal(prior * np.outer(root, root), _CURVE_PARTS if variable.starts else count)
    shapes: Floats = (vectors * np.sqrt(values)).T / root
    return shapes


def _principal(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues that are above zero, at most so many, and their vectors (columns)."""
    if len(matrix) <= 8 * count:
        values, vectors = np.linalg.eigh(matrix)
    else:  # a few of many are found sooner by subspace iteration, and as closely as the fit can tell
        basis = np.cos(np.outer(np.linspace(0, np.pi, len(matrix)), np.arange(3 * count)))
        for _ in range(3):
            basis = np.linalg.qr(matrix @ (matrix @ basis)).Q
        values, vectors = np.linalg.eigh(basis.T @ matrix @ basis)
        vectors = basis @ vectors
    kept = np.flatnonzero(values > 1e-9)[-count:]
    return values[kept], vectors[:, kept]
