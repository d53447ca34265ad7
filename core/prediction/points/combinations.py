"""The search for answers that say more together than apart: boosted trees, on what a fit left unexplained.

No single answer says anything of what is left, so a tree could not choose its root as it does its other
splits. The roots come from trying every pair of some splits. Where no pair stands out, as in most cohorts,
that is all the work. Otherwise trees are added for as long as they help with cases that were held out.
"""

from typing import NamedTuple

import numpy as np

from core.columns import Ints
from core.prediction.points.model import Clause
from core.prediction.points.regression import Reals, expit, misfit
from core.prediction.points.trees import Drawn, Tree, corrections, grow, sizes
from core.prediction.points.variables import Levels
from core.prediction.sieve import places_of
from core.progress import Progress

_CUTS = np.array([1 / 2, 1 / 4, 3 / 4, 1 / 8, 7 / 8, 0.03, 0.97, 3 / 8, 5 / 8])  # quantiles, coarsest first
_MOST_SPLITS, _MOST_PAIRED = 100, 14_000  # splits that are paired, and cases that they are tried on
_PAIRED_AT_ONCE = 1200
# A pair's gain is a chi-square. It must pass the luck of so many tries, and be large enough to matter.
_LUCK, _LEAST_GAIN_A_CASE = 1.4, 0.001
_HELD_OUT = 1 / 6
_ROUND, _MOST_TREES = 6, 120  # a round of trees is grown at once, and then the pairs are tried again
_MOST_TERMS = 12  # in a round
_DRAWN, _MOST_DRAWN = 0.6, 6000  # the share of the cases that a tree is grown on, and their number
_RATE = 0.25  # the share of each tree's correction that is taken
_WORTH = 2e-4  # the share of the misfit that a tree must remove, to be worth its time
_PATIENCE = 5  # trees that do not, plus half as many as did
_CHANCE = 2  # no tree is kept unless they remove more of the misfit than this


class Step(NamedTuple):
    tree: Tree
    adds: Reals  # the log odds, for the cases of each node
    sizes: list[int]  # of each node


class Boosted(NamedTuple):
    steps: list[Step]
    log_odds: Reals  # of each case, after them all


def boost(levels: Levels, outcome: Reals, log_odds: Reals, order: list[int], progress: Progress) -> Boosted:
    """Where there are too many splits to pair, the variables that come first in `order` keep theirs."""
    steps = []
    for tree, last in _trial(levels, outcome, log_odds, order, progress):
        leaves = last.astype(np.intp)
        adds = _RATE * corrections(leaves, *_errors(outcome, log_odds))
        log_odds = log_odds + adds.astype(np.float32).take(leaves)
        steps.append(Step(tree, adds, sizes(leaves)))
    return Boosted(steps, log_odds)


def _trial(
    levels: Levels, outcome: Reals, log_odds: Reals, order: list[int], progress: Progress
) -> list[tuple[Tree, Ints]]:
    """The trees that help with cases held out, and their leaves. Their final points come from all cases."""
    random, trees = np.random.default_rng(0), list[tuple[Tree, Ints]]()
    held = random.random(len(outcome)) < _HELD_OUT
    residual, weight = _errors(outcome, log_odds)
    pairs = _Pairs(levels, outcome, np.flatnonzero(~held), order, weight)
    if not (roots := pairs.roots(residual, beyond_luck=True)):
        return trees
    trial, judges, learners = log_odds.copy(), np.flatnonzero(held), (~held).astype(np.float32)
    misfits = [misfit(trial[judges], outcome[judges])]
    while len(trees) < _MOST_TREES:
        progress(len(trees) / _MOST_TREES)
        residual, weight = (each * learners for each in _errors(outcome, trial))
        if trees:
            roots = pairs.roots(residual)
        firsts, terms = (roots * _ROUND)[:_ROUND], np.array([each.term for each in roots])
        for tree in grow(firsts, terms, levels, _drawn(residual, weight, random)):
            trees.append((tree, tree.leaves(levels)))
            leaves, errors = trees[-1][1].astype(np.intp), _errors(outcome, trial)
            adds = _RATE * corrections(leaves, *(each * learners for each in errors))
            trial += adds.astype(np.float32).take(leaves)
            misfits.append(misfit(trial[judges], outcome[judges]))
        worthwhile = np.argmin(misfits + _WORTH * misfits[0] * np.arange(len(misfits)))
        if len(trees) >= 1.5 * worthwhile + _PATIENCE:
            break
    return trees[: np.argmin(misfits)] if misfits[0] - min(misfits) > _CHANCE else []


class _Pairs:
    """Every pair of some splits, tried on some of the cases."""

    def __init__(self, levels: Levels, outcome: Reals, rows: Ints, order: list[int], weight: Reals) -> None:
        self._rows = rows = rows[:: 1 + len(rows) // _MOST_PAIRED]
        self._splits = _splits(levels.take(rows, axis=1), order)[:_MOST_SPLITS]
        terms, _, highs = np.array(self._splits, np.intp).reshape(-1, 3).T
        # In parts that stay in the processor's cache. Each is of one outcome, so its residuals have one sign.
        self._parts = [
            (some, (levels.take(some, axis=1)[terms] <= highs.astype(np.uint8)[:, None]).astype(np.float32))
            for alike in (rows[outcome[rows] == 0], rows[outcome[rows] == 1])
            for some in np.array_split(alike, 1 + len(alike) // _PAIRED_AT_ONCE)
        ]
        self._information = self._cells(weight).clip(0) + 2  # so that a case or two cannot make a gain

    def roots(self, residual: Reals, *, beyond_luck: bool = False) -> list[Clause]:
        """The splits that gain most in a pair, one of a variable. If `beyond_luck`, the best gain must be."""
        gains = (self._cells(residual) ** 2 / self._information).sum(axis=0).max(axis=1, initial=0)
        least = _LUCK * np.log(len(gains) ** 2 / 2 + 2) + _LEAST_GAIN_A_CASE * len(self._rows)
        if beyond_luck and not (gains > least).any():
            return []
        best: dict[int, Clause] = {}
        for place in np.argsort(-gains, kind="stable").tolist():
            best.setdefault(self._splits[place].term, self._splits[place])
        return list(best.values())[:_MOST_TERMS]

    def _cells(self, values: Reals) -> Reals:
        """The sums over the four parts into which each pair of splits cuts the cases."""
        both, whole = np.zeros((len(self._splits),) * 2, np.float32), values.take(self._rows).sum()
        for rows, sides in self._parts:
            own = values.take(rows)
            scaled = sides * np.sqrt(abs(own))
            both += np.sign(own.sum()) * (scaled @ scaled.T)  # times itself, which takes half the time
        one, other = both.diagonal(), both.diagonal()[:, None]
        return np.array([both, one - both, other - both, whole - one - other + both])


def _splits(levels: Levels, order: list[int]) -> list[Clause]:
    """Every variable is halved before any is cut finer. No split leaves the highest level on its low side."""
    below = {term: np.bincount(levels[term]).cumsum() for term in order if levels[term].any()}
    ends = {term: np.searchsorted(each[:-2], _CUTS * each[-1]).tolist() for term, each in below.items()}
    return list(dict.fromkeys(Clause(term, 0, ends[term][cut]) for cut in range(len(_CUTS)) for term in ends))


def _errors(outcome: Reals, log_odds: Reals) -> tuple[Reals, Reals]:
    """Each case's residual and weight."""
    chance = expit(log_odds)
    return outcome - chance, chance * (1 - chance)


def _drawn(residual: Reals, weight: Reals, random: np.random.Generator) -> Drawn:
    """For each tree of a round, the surprising cases most likely. Each stands for its like that were not."""
    need = np.sqrt(residual**2 + weight / 10)
    chance = np.minimum(need * (min(_DRAWN * len(need), _MOST_DRAWN) / need.sum()), 1)
    tree, case = places_of(random.random((_ROUND, len(need)), np.float32) < chance)
    chance = chance.take(case)
    return Drawn(tree, case, residual.take(case) / chance, weight.take(case) / chance)
