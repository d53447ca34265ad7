"""Learning the points: an additive logistic model of the outcome, and then any combinations."""

from collections.abc import Sequence

import numpy as np

from core.columns import Bools, Floats, Ints
from core.prediction.points.combinations import Clauses, CombinationSearch, indicators
from core.prediction.points.model import BALANCE, FARTHEST, Combination, Points, Term
from core.prediction.points.regression import Design, Fit, expit, regress
from core.prediction.points.variables import Levels, Variable, even_sample
from core.progress import Progress, part, quiet

_MOST_CASES = 60_000  # more would barely move the points, and every case votes all the same
_CURVE_PARTS = 6
_ROUNDS = 6  # of the search for combinations
_FINEST_UNIT = 1000
# How far apart, in log odds, one standard deviation of the score sets two clients. Without it the voters
# have the client's chance of doing well, but not the same room to improve, and the forecast suffers.
SCORE_WEIGHT = 2
_MOST_DEVIATIONS = 8  # between the lowest score and the highest, for the distance


def learn_points(
    variables: Sequence[Variable],
    levels: Levels,
    outcome: Bools,
    *,
    combine: bool,
    progress: Progress = quiet,
) -> tuple[Points, float]:
    """The points, and the log odds of a client who has none."""
    rows = even_sample(levels, outcome, _MOST_CASES)
    levels, did_well = levels.take(rows, axis=1), outcome[rows].astype(np.float32)
    sizes = [np.bincount(level, minlength=v.spare + 1) for v, level in zip(variables, levels, strict=True)]
    shapes = list(map(_shapes, variables, sizes))
    group = np.repeat(np.arange(len(shapes) + 1), [1, *map(len, shapes)])
    design = np.ones((len(group), len(rows)), np.float32)
    parts = [slice(*np.searchsorted(group, [term + 1, term + 2])) for term in range(len(shapes))]
    for shape, level, own in zip(shapes, levels, parts, strict=True):
        shape.astype(np.float32).take(level, axis=1, out=design[own], mode="clip")

    blank = Fit.blank(group, len(shapes) + 2, (did_well.sum() + 0.5) / (len(rows) + 1))
    fit, found = regress(design, did_well, blank, part(progress, 0, 0.5), quick=combine), list[Clauses]()
    if combine:
        strength = [fit.coefficients[own] @ shape for shape, own in zip(shapes, parts, strict=True)]
        search = CombinationSearch(variables, levels, list(map(_spread, strength, sizes)))
        fit, found = _combined(search, levels, design, did_well, fit, part(progress, 0.5, 1)), search.found

    effects = [fit.coefficients[own] @ shape for shape, own in zip(shapes, parts, strict=True)]
    extras = fit.coefficients[len(group) :]
    span = sum(np.ptp([0, *effect]) for effect in effects)
    farthest = span + BALANCE * (span + abs(extras).sum()) + SCORE_WEIGHT * _MOST_DEVIATIONS
    rounding = (BALANCE + 1) * (len(effects) + len(extras) + 1)
    unit = float(min(_FINEST_UNIT, (FARTHEST - rounding) / farthest))

    def term(variable: Variable, effect: Floats, size: Ints, shape: Floats, own: slice) -> Term:
        assert fit.covariance is not None
        errors = np.sqrt((shape * (fit.covariance[own, own] @ shape)).sum(axis=0).clip(0))
        whole, errors = np.rint(effect * unit).astype(int), np.round(errors * unit, 1)
        return Term(variable, tuple(whole.tolist()), tuple(size.tolist()), tuple(errors.tolist()))

    combinations = map(Combination, found, np.rint(extras * unit).astype(int).tolist())
    terms = map(term, variables, effects, sizes, shapes, parts)
    return Points(tuple(terms), tuple(combinations), unit), float(fit.coefficients[0])


def score_places(points: Points) -> tuple[int, ...]:
    """Where each level of the score lies, for the distance. Empty if the points do not read a score."""
    for term in points.terms:
        if term.variable.kind == "score" and points.unit:
            scores, sizes = np.array(term.variable.starts), np.array(term.sizes[:-1]) + 1e-9
            centred = scores - np.average(scores, weights=sizes)
            deviation = max(_spread(centred, sizes), np.ptp(scores) / _MOST_DEVIATIONS)
            return (*np.rint(centred / deviation * SCORE_WEIGHT * points.unit).astype(int).tolist(), 0)
    return ()


def _combined(
    search: CombinationSearch, levels: Levels, design: Design, outcome: Design, fit: Fit, progress: Progress
) -> Fit:
    for done in range(_ROUNDS):
        chance = expit(fit.log_odds(design))
        if not (new := search.more(outcome - chance, chance * (1 - chance))):
            break
        design, start = (
            np.vstack([design, indicators(new, levels)]),
            fit.extended(len(new), len(fit.variance) - 1),
        )
        fit = regress(
            design, outcome, start, part(progress, done / _ROUNDS, (done + 1) / _ROUNDS), quick=True
        )
    return fit


def _spread(centred: Floats, sizes: Ints | Floats) -> float:
    return float(np.sqrt(np.average(centred**2, weights=sizes)))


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
    centre, root = np.eye(count + 1) - share, np.sqrt(share + 1e-3)
    if not sizes[-1]:
        centre[-1] = 0
    values, vectors = np.linalg.eigh(centre @ prior @ centre.T * np.outer(root, root))
    kept = np.flatnonzero(values > 1e-9)[-(_CURVE_PARTS if variable.starts else count) :]
    shapes: Floats = (vectors[:, kept] * np.sqrt(values[kept])).T / root
    return shapes
