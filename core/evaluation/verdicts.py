"""What the numbers of a run allow one to claim."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from core.evaluation.run import Run
from core.evaluation.tables import FEWEST, GroupResult
from core.prediction.methods.paper import CAP, KNN
from core.stats.confusion import Confusion
from core.stats.paired import PairedTests

# In standard errors above guessing. Held-out clients also teach the predictions for each other, which about
# doubles the variance under pure chance, so the usual 95% interval is too lenient a test. The bar is higher
# where several methods try their luck. `tests/benchmarks/chance.py` counts how often shuffles pass.
_BARS, _BAR_OF_OTHERS = {KNN.name: 2.1, CAP.name: 2.5}, 2.9
_LEAST_AUC = 0.55


def beats_chance(method: str, calls: Confusion, auc: float | None) -> bool:
    """Whether a held-out record shows skill: by its AUC, or for a rule by its calls."""
    m, n = calls.positives, calls.negatives
    if min(m, n) < FEWEST or not calls.informative:
        return False
    bar = _BARS.get(method, _BAR_OF_OTHERS)
    if auc is not None:
        return auc >= max(_LEAST_AUC, 0.5 + bar * math.sqrt((m + n + 1) / (12 * m * n)))
    called = calls.called / calls.total
    return calls.tp / m - calls.fp / n >= bar * math.sqrt(called * (1 - called) * (1 / m + 1 / n))


def skilled(run: Run, method: str) -> bool:
    """No finding credits a method, overall or in any group, unless this holds of all clients together."""
    auc = run.pooled.auc.get(method)
    return beats_chance(method, run.pooled.confusion(method), auc.value if auc else None)


def more_informative(run: Run, row: GroupResult, first: str, second: str) -> str | None:
    """To be the less misleading of two methods that tell nothing is no win."""
    better = row.more_informative(first, second)
    return better if better and row.confusion(better).informative and skilled(run, better) else None


def clearly_better(run: Run, row: GroupResult, first: str, second: str) -> str | None:
    """The more informative method, if its own interval and the paired ones bear it out."""
    better = more_informative(run, row, first, second)
    if better is None or (row.confusion(better).dlr_pos.low or 0) <= 1:
        return None
    return better if PairedTests.of(*row.joint(first, second)).clear else None


def rival(run: Run, method: str) -> str:
    """What a method is judged against: another estimate against KNN, and KNN or a rule against the CAP."""
    return KNN.name if method in run.pooled.auc and method != KNN.name else CAP.name


def most_missed(rows: Sequence[GroupResult], method: str) -> list[tuple[GroupResult, bool]]:
    """The group with the highest FN and, if that is too small to judge, the highest that is not.

    With each, whether it is higher than that of the other groups together, beyond chance for so many tries.
    """
    counts = [(row, row.confusion(method)) for row in rows if row.positives]
    if len(counts) < 2:
        return []
    ranked = sorted(counts, key=lambda each: (-each[1].fn / each[1].positives, -each[1].positives))
    judged = [each for each in ranked if not each[0].too_small]
    missed, met = sum(c.fn for _, c in counts), sum(c.positives for _, c in counts)
    bar = NormalDist().inv_cdf(1 - 0.025 / len(counts))

    def clear(own: Confusion) -> bool:
        variance = missed * (met - missed) * own.positives * (met - own.positives) / met**3
        return own.fn - own.positives * missed / met > bar * math.sqrt(variance)

    named = ranked[:1] + (judged[:1] if ranked[0][0].too_small and len(judged) > 1 else [])
    return [(row, not row.too_small and clear(own)) for row, own in named]
